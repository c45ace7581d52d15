#include "issues/download.h"

#include <arpa/inet.h>
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>
#include <strings.h>

#include "config.h"
#include "util/clock.h"
#include "util/text.h"

enum {
    REDIRECT_LIMIT = 5
};

/* Linked in, libcurl's thirty libraries would slow every start and meet drivers in each child. */
// clang-format off
#define CURL_FUNCTIONS(X) \
    X(curl_easy_init) X(curl_easy_setopt) X(curl_easy_perform) X(curl_easy_getinfo) \
    X(curl_easy_cleanup) X(curl_easy_strerror) X(curl_free) \
    X(curl_url) X(curl_url_set) X(curl_url_get) X(curl_url_cleanup)
// clang-format on

#undef curl_easy_setopt
#undef curl_easy_getinfo

struct libcurl {
#define MEMBER(name) __typeof__(name) *(name);
    CURL_FUNCTIONS(MEMBER)
};

static bool libcurl_load(struct libcurl *api, struct error *error)
{
    void *library = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
    bool complete = library;
#define RESOLVE(name) complete = complete && (api->name = dlsym(library, #name));
    CURL_FUNCTIONS(RESOLVE)
    return complete || error_set(error, "it needs libcurl 7.62 or later: %s", dlerror());
}

static char *url_part(const struct libcurl *api, const char *url, CURLUPart which)
{
    CURLU *parsed = api->curl_url();
    char *part = NULL, *copy = NULL;
    if (parsed && api->curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
        api->curl_url_get(parsed, which, &part, 0) == CURLUE_OK)
        copy = xstrdup(part);
    api->curl_free(part);
    api->curl_url_cleanup(parsed);
    return copy;
}

static bool host_is_loopback(const char *host)
{
    struct in_addr address;
    return host &&
           (strcasecmp(host, "localhost") == 0 || text_is(host, "[::1]") ||
            (inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127));
}

struct transfer {
    struct buffer *content;
    size_t size_limit;
    double deadline;
    bool too_large;
    char *redirect;
};

static size_t on_data(const char *data, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    transfer->too_large = size * count > transfer->size_limit - transfer->content->length;
    if (transfer->too_large)
        return 0;
    buffer_append(transfer->content, data, size * count);
    return size * count;
}

static bool request(const struct libcurl *api, const char *url, bool loopback,
                    struct transfer *transfer, struct error *error)
{
    CURL *curl = api->curl_easy_init();
    if (!curl)
        return error_set(error, "libcurl did not start");
    char cause[CURL_ERROR_SIZE] = "";
    long milliseconds = (long)((transfer->deadline - clock_now()) * 1000);
    api->curl_easy_setopt(curl, CURLOPT_URL, url);
    api->curl_easy_setopt(curl, CURLOPT_USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
    api->curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause);
    api->curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    api->curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, milliseconds > 0 ? milliseconds : 1L);
    api->curl_easy_setopt(curl, CURLOPT_MAXFILESIZE, (long)transfer->size_limit);
    api->curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
    api->curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    /* Through a proxy, "loopback" would be another machine. */
    if (loopback)
        api->curl_easy_setopt(curl, CURLOPT_PROXY, "");
    /* The variables that the curl command honours, for a mirror with its own authority. */
    const char *authorities =
        getenv("CURL_CA_BUNDLE") ? getenv("CURL_CA_BUNDLE") : getenv("SSL_CERT_FILE");
    if (authorities)
        api->curl_easy_setopt(curl, CURLOPT_CAINFO, authorities);

    buffer_truncate(transfer->content, 0);
    CURLcode result = api->curl_easy_perform(curl);
    char *location = NULL;
    api->curl_easy_getinfo(curl, CURLINFO_REDIRECT_URL, &location);
    transfer->redirect = location && result == CURLE_OK ? xstrdup(location) : NULL;
    api->curl_easy_cleanup(curl);

    if (transfer->too_large || result == CURLE_FILESIZE_EXCEEDED)
        return error_set(error, "the download is larger than the limit of %zu MiB",
                         transfer->size_limit / MIB);
    return result == CURLE_OK ||
           error_set(error, "%s", *cause ? cause : api->curl_easy_strerror(result));
}

bool download(const char *url, double seconds, size_t size_limit, struct buffer *content,
              struct error *error)
{
    struct libcurl api;
    if (!libcurl_load(&api, error))
        return false;
    struct transfer transfer = {content, size_limit, clock_now() + seconds, false, NULL};
    autofree char *address = xstrdup(url);
    bool encrypted_so_far = false;
    /* Redirects are followed here so that each is held to the same rule. */
    for (int hop = 0; hop <= REDIRECT_LIMIT; hop++) {
        autofree char *scheme = url_part(&api, address, CURLUPART_SCHEME);
        autofree char *host = url_part(&api, address, CURLUPART_HOST);
        bool local_http = text_is(scheme, "http") && host_is_loopback(host) && !encrypted_so_far;
        if (!text_is(scheme, "https") && !local_http && !(text_is(scheme, "file") && hop == 0))
            return error_set(error,
                             hop ? "the server redirects to an address that is not https"
                                 : "the address must be https:, file:, or http: to loopback");
        encrypted_so_far = text_is(scheme, "https");
        if (!request(&api, address, local_http, &transfer, error))
            return false;
        if (!transfer.redirect)
            return true;
        free(address);
        address = transfer.redirect;
    }
    return error_set(error, "the server redirects more than %d times", REDIRECT_LIMIT);
}
