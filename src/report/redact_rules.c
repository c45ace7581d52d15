#include "report/redact_rules.h"

#include "util/mem.h"

#define NAME "[\\w\\x80-\\xff][\\w\\x80-\\xff.@-]*+"
/* Of Latin, Greek or Cyrillic letters in UTF-8, unlike the lines and arrows that prompts draw. */
#define ACCOUNT "[A-Za-z_\\xc3-\\xd4][\\w.\\x80-\\xbf\\xc3-\\xd4-]{0,63}+"
#define KALI_AT "\u327f"
#define GLOBE "\U0001f310"
#define ARROW "\u279c"
#define HOST "[A-Za-z][\\w.-]*+"
/* Where nothing else could stand, a name may start with a digit, as "4090-box" does. */
#define ANY_HOST "(?=[\\d.-]*+[A-Za-z])\\w[\\w.-]*+"
#define HEX "[0-9A-Fa-f]"
#define OCTET "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)"
#define ASSIGNED "[\"']?\\s{0,80}[=:]\\s{0,8}[\"']?"
#define VALUE "[^\\s\"',;&<)\\]}][^\\s\"',;&)\\]}]*+"
/* A quoted value runs to its closing quote, spaces and all. */
#define SECRET "((?<=\")[^\"\\n<]{1,200}(?=\")|(?<=')[^'\\n<]{1,200}(?=')|(?!\\[)" VALUE ")"
#define SOURCE_FILE "[\\w.-]+\\.(?:pyx?|[ch](?:pp|xx)?|cc|cuh?|inl|go|rs|jl|js)"
#define HOMES "[/\\\\](?:u?home\\d*|homes|Users|users|Documents and Settings)[/\\\\]{1,2}"
/* The last folder of a path outside /opt and /usr, before whatever shows it to be someone's. */
#define OWN_FOLDER "(?<![\\w./<>~-])/(?!(?:opt|usr)/)(?:[\\w.-]++/){1,6}?(" NAME ")/"
/* As in m/mary. The name must be the pattern's first group, or that of a (?| branch. */
#define UNDER_INITIAL "(?=[a-z]/(" NAME "))(?=(.)/\\2)"
/* What programs keep in a home, and seldom anywhere else. */
#define IN_A_HOME "\\.(?:cache|local|pyenv|triton|vscode-server|cargo|rustup|ollama|ssh)/"
/* What a command at a prompt printed, alone on the next line. */
#define ANSWER_TO(command, answer) "[$#%>] ?(?:" command ") *+\\n *+" answer " *+(?:\\n|$)"
#define TIME "\\d\\d:\\d\\d:\\d\\d[\\d.,]*(?:Z|[+-]\\d\\d:?\\d\\d)?"

const struct redaction_rule redaction_rules[] = {
    /* Secrets. */
    {"\\b[a-z][a-z0-9+]{1,12}://([^/\\s<]+)@", "<credentials>", RULE_HIDES_CODE},
    {"(?i)(?:_proxy=|://)([^\\s/:@<]+:(?!\\d+/|//)[^\\s@<]+)@", "<credentials>", RULE_HIDES_CODE},
    {"\\bcurl(?: .{1,300}?)? (?:-u ?|--user[ =])[\"']?([^\\s\"'<]+)", "<credentials>",
     RULE_HIDES_CODE},
    {"\\b(?:login|sshpass)(?: \\S+){0,4}? -p ?[\"']?" SECRET, "<token>", RULE_HIDES_CODE},
    {"\\blogin(?: \\S+){0,4}? (?:-u|--username)[ =](" NAME ")", "<user>", RULE_HIDES_NAME},
    {"(?i)(?:\\bX-[\\w-]*(?:api|key|auth)|cookie): ?([^\\s\"'<][^\"'\\n]*+)", "<token>",
     RULE_HIDES_CODE},
    {"(?i)\\b(?:api[ _-]?key|token) ((?=[\\w-]*\\d)[\\w-]{20,})|/t/([\\w-]{16,})/", "<token>",
     RULE_HIDES_CODE},
    /* Whoever has a chat hook's address can post to it. */
    {"(?:\\.slack\\.com/services/|/api/webhooks/|\\.telegram\\.org/bot)([\\w:/-]++)", "<token>",
     RULE_HIDES_CODE},
    {"\\bhttps?://[^\\s?]{1,500}+\\?([^\\s\"'<>]++)", "<query>", RULE_HIDES},
    {"(?:\\b|(?<=%" HEX "{2}))" /* %3D or %0A may come first */
     "(hf_[A-Za-z0-9]{16,}|gh[pousr]_[A-Za-z0-9]{16,}|github_pat_\\w{16,}|glpat-[\\w-]{16,}|"
     "sk-[\\w-]{16,}|(?:AKIA|ASIA)[A-Z0-9]{16}|xox[a-z]-[\\w-]{10,}|AIza[\\w-]{30,}|"
     "(?:npm|gsk)_[A-Za-z0-9]{30,}|(?:dckr_pat_|glrt-|nvapi-|tskey-)[\\w-]{20,}|"
     "pypi-[\\w-]{30,}|eyJ[\\w-]{8,}+\\.[\\w-]{8,}+(?:\\.[\\w-]*)?)",
     "<token>", RULE_HIDES_CODE},
    {"(?:\\bBearer|(?i:Authorization):\\s*(?i:bearer|basic|token))\\s+([\\w.~+/=-]{6,})", "<token>",
     RULE_HIDES_CODE},
    {"(?i)(?:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|secret|"
     "account)[_-]?"
     "key)"
     "(?<!unexpected token|[eb]os_token|pad_token|unk_token|sep_token)" ASSIGNED
     "(?:\\[[\"']?)?" SECRET,
     "<token>", RULE_HIDES_CODE},
    {"(?:\\b[A-Z0-9_]*_(?:KEY|PAT|PASS|PWD|AUTH)(?:=|: )|\"auth\": ?(?=\")"
     "|\\blogin \\S++ password )[\"']?" SECRET,
     "<token>", RULE_HIDES_CODE},
    /* A secret may start with a dash, but --use_auth_token is also given with no value. */
    {"(?i)--(?:[a-z]+[_-]){0,3}(?:token|password|secret|(?:api|access|secret)[_-]?key)"
     "(?<![eb]os_token|pad_token)(?!(?<=_token) +--)(?: +|[\"'], ?)[\"']?" SECRET,
     "<token>", RULE_HIDES_CODE},

    /* Identifiers of hardware. */
    {"(?<!" HEX ")(" HEX "{8}(?:-" HEX "{4}){3}-" HEX "{12})(?!" HEX ")", "<uuid>", RULE_HIDES},
    {"(?i)(?:[ul]uid|machine[ _-]id|boot[ _-]id)" ASSIGNED "([0-9a-f][0-9a-f-]{7,})", "<uuid>",
     RULE_HIDES_CODE},
    /* systemd names a journal after the machine's id, and a core file after the boot's. */
    {"(?:/journal/|\\bcore\\.\\S{1,80}?\\.\\d++\\.)(" HEX "{32})\\b", "<uuid>", RULE_HIDES_CODE},
    {"(?i)(?:\\b|_)(?:serial[ _-]?(?:number|num|no\\.?|short)?|s/n|(?:service|asset) "
     "tag)(?:" ASSIGNED "|(?<=number)\\s+\\|?\\s*)((?=[\\w-]{0,40}\\d)[\\w-]{4,})",
     "<serial>", RULE_HIDES_CODE},
    {"\\b(?:S/N:?|SN:) +((?=[A-Z-]{0,40}\\d)[A-Z\\d-]{6,})", "<serial>", RULE_HIDES_CODE},

    /* People. A Windows profile's name may have spaces. */
    {"(?i)(?:[a-z]:|/mnt/[a-z]|/c)[\\\\/]+Users[\\\\/]+(?:([^\\\\/:*?\"<>|\\n]{1,64})(?=[\\\\/"
     "])|(" NAME "(?-i:(?: [A-Z][\\w\\x80-\\xff-]+){1,2}(?=['\"]|$))?))",
     "<user>", RULE_HIDES_NAME},
    /* Large sites sort their homes by number, domain or initial. */
    {HOMES "(?|(?:u?\\d+|(?:local/)?[A-Z]{2,})/(" NAME ")|" UNDER_INITIAL ")", "<user>",
     RULE_HIDES_NAME},
    {"(?:" HOMES "|/media/|(?<![\\w.])/u/)(?:users/)?(" NAME ")", "<user>", RULE_HIDES_NAME},
    /* On shared machines people also work outside their homes, in a folder of their own. */
    {"/scratch\\d*/(?!\\d+/)(" NAME ")/", "<user>", RULE_HIDES_IF_NOVEL},
    {OWN_FOLDER "(?:(?:mini|ana)conda\\d?|miniforge\\d?|mambaforge|micromamba|\\.conda)/", "<user>",
     RULE_HIDES_NAME},
    {OWN_FOLDER IN_A_HOME, "<user>", RULE_HIDES_IF_NOVEL},
    {"[/\\\\](" NAME ")(?:[/\\\\]{1,2}AppData[/\\\\]|/spack-stage/)", "<user>",
     RULE_HIDES_IF_NOVEL},
    {"/user/" UNDER_INITIAL, "<user>", RULE_HIDES_NAME},
    {"(?:\\b(?:torchinductor_|pytest-of-|hsperfdata_|_bazel_)|/tmp/runtime-|/per-user/"
     "|/var/(?:spool/)?mail/|\\bwandb\\.ai/(?=[\\w-]++/[\\w.-]++/runs/))(" NAME ")",
     "<user>", RULE_HIDES_NAME},
    {"\\bOneDrive - ([^\\\\/:*?\"<>|\\n]{1,64})[\\\\/]", "<user>", RULE_HIDES},
    {"(?<![^\\s=:'\"])~(" ACCOUNT ")/", "<user>", RULE_HIDES_NAME},
    /* A path within a URL. */
    {"(?i)%(?:2F|5C)(?:home|Users)%(?:2F|5C)((?:[\\w.-]|%(?!2F|5C)" HEX "{2})++)", "<user>",
     RULE_HIDES_NAME},
    /* What people run, and see, while they give themselves the GPU's group. */
    {"(?:\\[sudo\\] password for|\\busermod(?: -[a-zA-Z]++)++ [\\w,]++|\\bgpasswd -a"
     "|\\badduser(?= \\S++ (?:render|video|docker)\\b)|\\bsudo -i?u|\\bsu -|# owner:"
     "|\\bsession (?:opened|closed) for user|\\bAccepted (?:publickey|password) for"
     "|\\bLogged in as:?|\\blogged in as:) (" ACCOUNT ")",
     "<user>", RULE_HIDES_IF_NOVEL},
    {"(?:\\b[Uu]ser [`'\"]?(?=[\\w.-]++['\"]? (?:to|is not in|is already a member of) )"
     "|\\bu(?:ser)?:(?=[\\w.-]++:[r-][w-])|(?<!\\S)(?=\\S++ is not in the sudoers))(" ACCOUNT ")",
     "<user>", RULE_HIDES_IF_NOVEL},
    {"(?<!\\S)(" ACCOUNT ") : \\1 ", "<user>", RULE_HIDES_IF_NOVEL},
    {"\\bchown(?: -\\w++)*+ (" ACCOUNT "):\\1\\b", "<user>", RULE_HIDES_IF_NOVEL},
    {"(?:\\b(?:render|video|docker):x:\\d++:|\\G(?!^),)(" ACCOUNT ")", "<user>", RULE_HIDES_NAME},
    {"(?<!\\S)(" ACCOUNT ")(?::x:\\d{4,}:\\d++:| : (?:TTY|PWD)=)", "<user>", RULE_HIDES_NAME},
    /* An account's name may be a number, but under other labels a number is a switch or a uid. */
    {"(?:\\b(?:USER|LOGNAME|USERNAME|SUDO_USER|[Uu]ser(?:name)?)"
     "|(?:_(?:USER|LOGNAME|USERNAME)|\\b[Uu]serId)(?!=[\"']?\\d++\\b))=[\"']?(" NAME ")",
     "<user>", RULE_HIDES_NAME},
    /* "User: hello" is a chat's turn, and "user": "..." a part of its request. */
    {"(?:\\b(?i:user_?name)[\"']?|\\bRegistered Owner): +[\"']?(" NAME ")", "<user>",
     RULE_HIDES_IF_NOVEL},
    {"\\b(?:uid=\\d+|UID: \\d+ )\\((" NAME ")\\)", "<user>", RULE_HIDES_NAME},
    /* A user's own group comes first and bears their name; "ls -l" shows a file's owner. */
    {"[$#] ?groups (" NAME ")", "<user>", RULE_HIDES_IF_NOVEL},
    {"(?<!\\S)[-bcdl][-rwxsStT]{9}[.+]? +\\d+ +(?!\\d+ )(" NAME ")", "<user>", RULE_HIDES_IF_NOVEL},
    {"(?<![\\w.+-])([\\w.+-]{1,64}+@[A-Za-z0-9-]++(?:\\.[A-Za-z0-9-]++)*\\.[A-Za-z]{2,})\\b(?!:[~/"
     "])",
     "<email>", RULE_HIDES},
    /* That the prompt is a container's is a clue, and stays. */
    {"(?:\\b|\\\\[nrt])root@([0-9a-f]{12})(?=[: ])", "<container>", RULE_HIDES_NAME},
    {"\\b(root)@<container>", "<user>", RULE_HIDES},
    {"(?<![\\w./-])(" ACCOUNT ")(?=" KALI_AT "|@(?:" HOST
     "(?:[:\\]$#]|[%>] | [~/]| \\$ |'s password| [\\w.-]+ ?[\\]%$]| MINGW| MSYS| UCRT| "
     "[A-Z]:\\\\)|" ANY_HOST "(?::[~/]| ~| [\\w.-]+\\][$#])|" OCTET "(?:\\." OCTET "){3}\\b))",
     "<user>", RULE_HIDES_NAME},
    /* Bash on a Mac, from which people log in to the machine that has the GPU. */
    {"(?<!\\S)" HOST ":[\\w.~-]++ (" ACCOUNT ")\\$(?!\\S)", "<user>", RULE_HIDES_NAME},
    /* Starship and the themes of zsh put words between the user, the machine and the folder. */
    {"(?<!\\S)(" ACCOUNT ")(?: (?:in " GLOBE "|at|on|@) " HOST " in [~/]| in " GLOBE "| " ARROW
     " [~/])",
     "<user>", RULE_HIDES_IF_NOVEL},
    /* A login, and the builder of a kernel. */
    {"(?:\\b(?:ssh(?:-copy-id)?|sftp|mosh)(?: -\\w(?: [^\\s@-][^\\s@]*+(?= ))?){0,6} "
     "|\\bLinux version \\S++ \\(|\\bbuilt by )(" ACCOUNT ")@",
     "<user>", RULE_HIDES_NAME},
    /* The title of neofetch and its kin, underlined on the next line, beside a logo. */
    {"(?<!\\S)(" ACCOUNT ")@(?=" ANY_HOST " *+\\n(?:.{0,80} )?-{5,}+ *+(?:\\n|$))", "<user>",
     RULE_HIDES_NAME},
    {ANSWER_TO("whoami|id -un", "(?:[\\w.-]++\\\\)?(" ACCOUNT ")"), "<user>", RULE_HIDES_IF_NOVEL},

    /* Machines. */
    {ANSWER_TO("hostname(?: -[fs])?|uname -n", "(" ANY_HOST ")"), "<host>", RULE_HIDES_IF_NOVEL},
    {"(?:<user>|<credentials>(?=@[^/]*$))(?:@|" KALI_AT ")(" ANY_HOST ")", "<host>",
     RULE_HIDES_NAME},
    {"(?<!\\S)(" HOST "):\\S++ <user>\\$", "<host>", RULE_HIDES_NAME},
    {"(?:" GLOBE " |<user> (?:at|on|@) )(" ANY_HOST ") in ", "<host>", RULE_HIDES_NAME},
    /* The prompts of Alpine, SUSE and Gentoo. */
    {"(?<!\\S)(" HOST ")(?::[~/]\\S*+(?<=\\$)|:[~/]\\S*+ #| ~ [#$]) ", "<host>",
     RULE_HIDES_IF_NOVEL},
    /* Windows' About page. Other tools give a GPU's name so, in several words. */
    {"(?m)\\bDevice name[\\t ]++(" ANY_HOST ")[\\t ]*+$", "<host>", RULE_HIDES_IF_NOVEL},
    {"(?:\\bssh-remote(?:%2B|\\+)|\\bresolve host(?:name)? "
     "(?=\\S+:)|\\.tfevents\\.\\d++\\.|\\bslurmstepd-"
     "|\\bconnect to host (?=\\S+ port )|\\bConnection to (?=\\S+ closed)|\\bdial tcp: lookup "
     "|\\bBuilding remotely on |\\bRunning on (?:runner-\\S+ via |(?=\\S+ in /))"
     "|\\bMPI startup\\(\\): \\d++ ++\\d++ ++|\\bsystem='\\w+', node=')"
     "(" ANY_HOST ")",
     "<host>", RULE_HIDES_IF_NOVEL},
    /* A core file of a cluster, a rendezvous node of torchrun, and Debian's volume group. */
    {"\\bcore\\.(?!python)([A-Za-z][\\w-]*+)\\.\\d{3,}\\b(?!\\.)|\\bThe node "
     "'(\\w[\\w.-]*?)_\\d+_\\d+'",
     "<host>", RULE_HIDES_IF_NOVEL},
    {"/dev/mapper/(\\w[\\w-]*?)--vg-", "<host>", RULE_HIDES_IF_NOVEL},
    {"\\b[a-z][a-z0-9+]{1,12}://(?:<credentials>@)?(" HOST ")", "<host>", RULE_HIDES_IF_NOVEL},
    {"(?:" TIME "(?: [A-Z]{3,5})?|\\d\\.\\d{6}\\]?) (" ANY_HOST
     ") (?:kernel|sudo|[\\w.@/()-]+\\[\\d+\\]):",
     "<host>", RULE_HIDES_NAME},
    {"\\b[A-Z][a-z]{2} +\\d\\d? " TIME " (?![A-Z]+ )(" ANY_HOST ") [a-z][\\w.@-]*: ", "<host>",
     RULE_HIDES_IF_NOVEL},
    {"\\bLinux (?:(?!version|kernel)(" ANY_HOST ") \\d+\\.\\d+\\.\\d+\\S* (?:#|x86_64)"
     "|\\d\\S++ \\((" ANY_HOST ")\\)\\s++\\d+[/-]\\d)", /* uname, sar */
     "<host>", RULE_HIDES_NAME},
    {"(?i)\\b_?(?:host(?:[ _]?name)?|node[ _]?name|computername|(?:machine|runner) name"
     "|master_addr)"
     /* "host: no such file" names none, unlike "host: box rank: 0". */
     "(?!:\\s*(?:[a-z]++ [a-z]++(?![:=])|(?:Windows|Ubuntu|Debian|Fedora) \\d|WSL))" ASSIGNED
     "(" HOST ")",
     "<host>", RULE_HIDES_NAME},
    {"(?:_(?:NODENAME|NODELIST|HOST)|\\b(?:NodeList|BatchHost|USERDOMAIN))=[\"']?(" HOST ")(?!://)",
     "<host>", RULE_HIDES_IF_NOVEL},
    {"(?:\\bconnect(?:ing|ion)? to \\(?|(?<![\\w./@-])(?!" SOURCE_FILE
     ":)(?=(?:[\\w-]+\\.){2,}[a-z]{2,3}:\\d{2,5}\\b))"
     "(" HOST ")(?:, |:)\\d{2,5}\\b",
     "<host>", RULE_HIDES_IF_NOVEL},
    {"\\b(ip(?:-\\d{1,3}){4}|\\d{1,3}(?:-\\d{1,3}){3}(?=\\.[a-z]))\\b", "<host>", RULE_HIDES},
    /* What Slurm, MPI and the collective libraries say of a node. */
    {"\\[(?!" SOURCE_FILE ":)(" HOST ")(?::\\d{3,} *(?::\\d+)*\\]|\\]:\\d{2,5}\\b)", "<host>",
     RULE_HIDES_IF_NOVEL},
    {"(?:\\b(?:JOB|STEP) [\\d.]+ ON|\\bPID \\d+ (?:on node|RUNNING AT)) (" HOST ")", "<host>",
     RULE_HIDES_NAME},
    {"(?<![\\w.-])(" HOST
     ")(?:: (?:tasks? [\\d,-]+:|rank \\d+ (?:died|exited))|:(?:rank|pid)\\d|:\\d+:\\d+ \\[\\d)",
     "<host>", RULE_HIDES_IF_NOVEL},
    {"(?<![\\w.-])([A-Za-z][\\w.-]{0,80}?)\\.\\d++PSM[23]? ", "<host>", RULE_HIDES_IF_NOVEL},
    {"(?<![^\\s\"'(])\\\\{2,4}(?!wsl)(" HOST ")\\\\", "<host>", RULE_HIDES_IF_NOVEL},
    {"(?<![\\w./"
     "-])([A-Za-z][\\w-]*+(?:\\.[\\w-]++)*\\.(?:internal|local|lan|corp|intranet|localdomain))(?!["
     "\\w.])",
     "<host>", RULE_HIDES_NAME},

    /* Addresses. Four small numbers are a version when the words around them say so. */
    {"(?<![\\w:-])(" HEX "{2}([:-])" HEX "{2}(?:\\2" HEX "{2}){4})(?![\\w:-])", "<address>",
     RULE_HIDES},
    /* An interface may be named after its hardware address. */
    {"\\b(?:enx|wlx)([0-9a-f]{12})\\b", "<address>", RULE_HIDES},
    {"(?i)(?:(?:version|driver|runtime|firmware|kernel|linux|release|pack|igc|neo)\\W{0,12}|[=<>~]="
     "|\\.so\\.|[a-z]-)"
     "(?!192\\.168\\.)\\d[\\d.]*+(*SKIP)(*FAIL)|"
     "\\w-\\w+ (?=[3-9]\\.)[\\d.]*+(?!:\\d)(*SKIP)(*FAIL)|" /* as in opencv-python 4.12.0.88 */
     "(?<![\\w.])((?!127\\.|[0-2]\\.)" OCTET "(?:\\." OCTET "){3})(?![\\w+~]|[.-]\\w)",
     "<address>", RULE_HIDES},
    {"(?<![\\w:.])((?:" HEX "{1,4}:){7}" HEX "{1,4}|[23Ff]" HEX "{3}(?::" HEX "{1,4}){0,6}::(?:" HEX
     "{1,4}(?::" HEX "{1,4}){0,6})?)(?![\\w:])",
     "<address>", RULE_HIDES},
};

const size_t redaction_rule_count = ARRAY_LENGTH(redaction_rules);
