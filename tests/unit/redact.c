#include "report/redact.h"

#include "issues/examples.h"
#include "issues/match.h"
#include "report/report.h"
#include "tests/lib/unit.h"
#include "util/text.h"

static const struct identity identity = {"zorblax", NULL, "quux7.example.net",
                                         "/srv/people/zorblax/", NULL};

static const char *const cases[][2] = {
    {"File \"/srv/people/zorblax/a.py\"", "File \"~/a.py\""},
    {"/scratch/zorblax/run on quux7", "/scratch/<user>/run on <host>"},
    {"/home/u-one/x and /tmp/u-one_cache", "/home/<user>/x and /tmp/<user>_cache"},
    {"/Users/u2two/Library", "/Users/<user>/Library"},
    {"C:\\Users\\Two Words\\miniconda3\\x.dll", "C:\\Users\\<user>\\miniconda3\\x.dll"},
    {"'c:\\\\users\\\\someuser\\\\x'", "'c:\\\\users\\\\<user>\\\\x'"},
    {"/mnt/c/Users/someuser/x", "/mnt/c/Users/<user>/x"},
    {"/tmp/torchinductor_someuser/ab", "/tmp/torchinductor_<user>/ab"},
    {"(env) someuser@box-12:~/src$ ls", "(env) <user>@<host>:~/src$ ls"},
    {"[someuser@box12 src]$ ls", "[<user>@<host> src]$ ls"},
    {"\u256d\u2500ren\u00e9e@box12 ~ /d/ren\u00e9e", "\u256d\u2500<user>@<host> ~ /d/<user>"},
    {"someuser@4090-box:~$ ls", "<user>@<host>:~$ ls"},
    {"[someuser@2u-rack src]$ ls", "[<user>@<host> src]$ ls"},
    {"Mar 4 09:26:53 2u-rack kernel: x", "Mar 4 09:26:53 <host> kernel: x"},
    {"Linux 2u-rack 6.8.0-40-generic #40", "Linux <host> 6.8.0-40-generic #40"},
    {"root@5c1f09ab77e2:/app# ls", "<user>@<container>:/app# ls"},
    {"root@c51f09ab77e2:/# x: lost c51f09ab77e2", "<user>@<container>:/# x: lost <container>"},
    {"HF_TOKEN=xyzzy7plugh x: 'xyzzy7plugh' refused", "HF_TOKEN=<token> x: '<token>' refused"},
    {"Serial Number: LQAC12345678, LQAC12345678 is hot",
     "Serial Number: <serial>, <serial> is hot"},
    {"machine-id: 0a1b2c3d4e5f in /journal/0a1b2c3d4e5f/",
     "machine-id: <uuid> in /journal/<uuid>/"},
    {"https://me:xyzzy7plugh@github.com/a xyzzy7plugh",
     "https://<credentials>@github.com/a <credentials>"},
    {"ssh box12.lan: box12 is down", "ssh <host>: <host> is down"},
    {"https://shelf.example.org has no shelf", "https://<host> has no shelf"},
    {"/lus/mwhitlock/miniforge3/a /lus/mwhitlock/b", "/lus/<user>/miniforge3/a /lus/<user>/b"},
    {"password: compulsory, as is compulsory", "password: <token>, as is compulsory"},
    {"token=12345678 of 12345678 bytes", "token=<token> of 12345678 bytes"},
    {"/scratch/mwhitlock/run", "/scratch/<user>/run"},
    {"/lus/projects/ml/mwhitlock/miniforge3/lib", "/lus/projects/ml/<user>/miniforge3/lib"},
    {"write to some.body@example.org now", "write to <email> now"},
    {"Dec 25 10:00:01 box12 kernel: xe 0000:03:00.0: x",
     "Dec 25 10:00:01 <host> kernel: xe 0000:03:00.0: x"},
    {"Linux box12 6.8.0-41-generic #41 SMP", "Linux <host> 6.8.0-41-generic #41 SMP"},
    {"[box12:31337] *** Process received signal", "[<host>:31337] *** Process received signal"},
    {"host=gpu-node-7 rank 0 on ip-10-0-3-77", "host=<host> rank 0 on <host>"},
    {"MY_KEY=xyzzy run", "MY_KEY=<token> run"},
    {"hostname: box12", "hostname: <host>"},
    {"E('a\\nhf_abcdefghijklmnopqrst\\r\\nMY_KEY=xyzzy\\t10.1.2.3')",
     "E('a\\n<token>\\r\\nMY_KEY=<token>\\t<address>')"},
    {"a\\\\nzorblax\\n/srv/people/zorblax/x\\n", "a\\\\n<user>\\n~/x\\n"},
    {"a\\nmwhitlock@box12:~$ ls /d/mwhitlock", "a\\<user>@<host>:~$ ls /d/<user>"},
    {"C:\\Users\\nwhitlock\\torch\\x.dll", "C:\\Users\\<user>\\torch\\x.dll"},
    {"https://me:pw@mirror.example.org/simple?sig=abc",
     "https://<credentials>@<host>/simple?<query>"},
    {"tcp://10.1.2.3:29500 and 203.0.113.9.", "tcp://<address>:29500 and <address>."},
    {"$ groups mwhitlock adm render", "$ groups <user> adm render"},
    {"$ groups render video", "$ groups render video"},
    {"crw-rw----+ 1 mwhitlock mwhitlock 226, 128", "crw-rw----+ 1 <user> <user> 226, 128"},
    {"crw-rw---- 1 root render 226, 128", "crw-rw---- 1 root render 226, 128"},
    {"crw-rw---- 1 65534 108 226, 128", "crw-rw---- 1 65534 108 226, 128"},
    {"inet6 fe80::1c2a:3bff:fe4d:5e6f/64", "inet6 <address>/64"},
    {"peer 2001:db8:0:1:2:3:4:5", "peer <address>"},
    {"ether 02:42:ac:11:00:02", "ether <address>"},
    {"uuid=8680a056-0800-0000-0300-000000000000,", "uuid=<uuid>,"},
    {"Device UUID: 8680a056080000000300000000000000", "Device UUID: <uuid>"},
    {"Serial Number: LQAC12345678", "Serial Number: <serial>"},
    {"Device Serial Number 00-11-22-33-44-55-66-77", "Device Serial Number <serial>"},
    {"HF_TOKEN=abc123 python x", "HF_TOKEN=<token> python x"},
    {"using hf_aaaaaaaaaaaaaaaaaaaaaaaa", "using <token>"},
    {"Authorization: Bearer abc.def.ghi", "Authorization: Bearer <token>"},
    {"{'api_key': 'xyzzy'} --password plugh", "{'api_key': '<token>'} --password <token>"},
    {"password = \"two words\" next", "password = \"<token>\" next"},
    {"Namespace(api_key=['xyzzy'], port=1)", "Namespace(api_key=['<token>'], port=1)"},
    {"['serve', '--hf-token', 'xyzzy']", "['serve', '--hf-token', '<token>']"},
    {"https://builds.site.intel.com/a", "https://<host>/a"},
    {"docker login -u mwhitlock -p xyzzy9 reg", "docker login -u <user> -p <token> reg"},
    {"curl -s -u me:xyzzy -H 'X-Repo-Api: plugh'",
     "curl -s -u <credentials> -H 'X-Repo-Api: <token>'"},
    {"'Cookie: session=xyzzy; id=7'", "'Cookie: <token>'"},
    {"bad api key 0123456789abcdef0123456789", "bad api key <token>"},
    {"GET /t/ab-0123456789abcdef/main", "GET /t/<token>/main"},
    {"http_proxy=me:xyzzy@gate.example.org", "http_proxy=<credentials>@<host>"},
    {"https://me:xy/zzy@gate.example.org", "https://<credentials>@<host>"},
    {"denied: 'C:\\Users\\Two Words'", "denied: 'C:\\Users\\<user>'"},
    {"C:\\Users\\someuser is full", "C:\\Users\\<user> is full"},
    {"/u/mwhitlock/a and \\/home\\/someuser\\/a", "/u/<user>/a and \\/home\\/<user>\\/a"},
    {"/home/local/SITE/mwhitlock/a", "/home/<user>/SITE/<user>/a"},
    {"trying to connect to (box12, 29500)", "trying to connect to (<host>, 29500)"},
    {"box12.lab.example.org:29500 failed", "<host>:29500 failed"},
    {"me@inference:~$ torch.inference_mode", "<user>@<host>:~$ torch.inference_mode"},
    {"curl -u me:xyzzy a", "curl -u <credentials> a"},
    {"board S/N: LQAC12345678", "board S/N: <serial>"},
    {"/home/04512/mwhitlock/a", "/home/<user>/<user>/a"},
    {"/global/homes/m/mwhitlock/a", "/global/homes/<user>/<user>/a"},
    {"\\\\wsl$\\Ubuntu\\home\\mwhitlock\\a", "\\\\wsl$\\Ubuntu\\home\\<user>\\a"},
    {"open \\\\filer7\\models\\a.bin", "open \\\\<host>\\models\\a.bin"},
    {"srun: error: box12: task 3: Aborted", "srun: error: <host>: task 3: Aborted"},
    {"*** JOB 4711 ON box12 CANCELLED", "*** JOB 4711 ON <host> CANCELLED"},
    {"rank 1 with PID 0 on node box12 exited", "rank 1 with PID 0 on node <host> exited"},
    {"(mwhitlock\u327fbox12)-[~]", "(<user>\u327f<host>)-[~]"},
    {"mwhitlock@box12 MINGW64 /c/src", "<user>@<host> MINGW64 /c/src"},
    {"mwhitlock@box12 C:\\src>", "<user>@<host> C:\\src>"},
    {"ssh -X -p 22 mwhitlock@box12", "ssh -X -p 22 <user>@<host>"},
    {"mwhitlock@10.1.2.3: Permission denied", "<user>@<address>: Permission denied"},
    {"Linux version 6.17.0 (mwhitlock@box12) (gcc", "Linux version 6.17.0 (<user>@<host>) (gcc"},
    {"ls ~mwhitlock/lib", "ls ~<user>/lib"},
    {"/etc/profiles/per-user/mwhitlock/bin", "/etc/profiles/per-user/<user>/bin"},
    {"file:///C%3A%5CUsers%5CTwo%20Words%5Cx", "file:///C%3A%5CUsers%5C<user>%5Cx"},
    {"[sudo] password for mwhitlock: x", "[sudo] password for <user>: x"},
    {"usermod -a -G render,video mwhitlock", "usermod -a -G render,video <user>"},
    {"gpasswd -a mwhitlock render", "gpasswd -a <user> render"},
    {"render:x:992:mwhitlock,someuser", "render:x:992:<user>,<user>"},
    {"mwhitlock:x:1000:1000::/srv:/bin/sh", "<user>:x:1000:1000::/srv:/bin/sh"},
    {"chown -R mwhitlock:mwhitlock x", "chown -R <user>:<user> x"},
    {"09:15:01 box12 sudo: x", "09:15:01 <host> sudo: x"},
    {"Device name\tDESKTOP-4F7K2QZ", "Device name\t<host>"},
    {"box12:~ mwhitlock$ ls", "<host>:~ <user>$ ls"},
    {"failed%0Ahf_abcdefghijklmnopqrstu1", "failed%0A<token>"},
    {"key%3Dghp_abcdefghijklmnopqrstu1", "key%3D<token>"},
    {"mwhitlock : TTY=pts/0", "<user> : TTY=pts/0"},
    {"Currently logged in as: mwhitlock", "Currently logged in as: <user>"},
    {"Host: box12 Kernel: 6.8.0", "Host: <host> Kernel: 6.8.0"},
    {"host: shelf rank: 0", "host: <host> rank: 0"},
    {"{\"_HOSTNAME\":\"box12\"}", "{\"_HOSTNAME\":\"<host>\"}"},
    {"unable to resolve host box12: x", "unable to resolve host <host>: x"},
    {"a ssh-remote%2Bbox12/x", "a ssh-remote%2B<host>/x"},
    {"at 10-1-2-3.pods", "at <host>.pods"},
    {"ec2-10-1-2-3.compute", "ec2-<host>.compute"},
    {"[   12.345678] box12 kernel: xe", "[   12.345678] <host> kernel: xe"},
    {"mwhitlock in \U0001f310 box12 in ~/src \u276f ls",
     "<user> in \U0001f310 <host> in ~/src \u276f ls"},
    {"mwhitlock at box12 in ~/src", "<user> at <host> in ~/src"},
    {"# mwhitlock @ box12 in ~/src", "# <user> @ <host> in ~/src"},
    {"mwhitlock \u279c /workspaces/x $ ls", "<user> \u279c /workspaces/x $ ls"},
    {"mwhitlock@box12% ls", "<user>@<host>% ls"},
    {"mwhitlock@box12 $ ls", "<user>@<host> $ ls"},
    {"mwhitlock@box12's password:", "<user>@<host>'s password:"},
    {"sftp mwhitlock@box12", "sftp <user>@<host>"},
    {"  .-o+   mwhitlock@box12 \n `:+ss   --------------- \nOS",
     "  .-o+   <user>@<host> \n `:+ss   --------------- \nOS"},
    {"$ whoami\nmwhitlock\n/d/mwhitlock", "$ whoami\n<user>\n/d/<user>"},
    {"C:\\>whoami\nfirm\\mwhitlock", "C:\\>whoami\nfirm\\<user>"},
    {"$ hostname\nbox12\nlost box12", "$ hostname\n<host>\nlost <host>"},
    {"box12:~$ ls", "<host>:~$ ls"},
    {"box12:/opt # ls", "<host>:/opt # ls"},
    {"box12 ~ # ls", "<host> ~ # ls"},
    {"C:\\Documents and Settings\\mwhitlock\\x", "C:\\Documents and Settings\\<user>\\x"},
    {"D:\\Profiles\\mwhitlock\\AppData\\Local", "D:\\Profiles\\<user>\\AppData\\Local"},
    {"D:\\OneDrive - Some Firm\\x", "D:\\OneDrive - <user>\\x"},
    {"/hd1/mwhitlock/.cache/pip /hd1/mwhitlock/x", "/hd1/<user>/.cache/pip /hd1/<user>/x"},
    {"/eos/user/m/mwhitlock/x", "/eos/user/m/<user>/x"},
    {"/tmp/mwhitlock/spack-stage/x", "/tmp/<user>/spack-stage/x"},
    {"/tmp/runtime-mwhitlock", "/tmp/runtime-<user>"},
    {"/x/_bazel_mwhitlock/y", "/x/_bazel_<user>/y"},
    {"at wandb.ai/mwhitlock/proj/runs/a", "at wandb.ai/<user>/proj/runs/a"},
    {"adduser mwhitlock render", "adduser <user> render"},
    {"Adding user `mwhitlock' to group `render'", "Adding user `<user>' to group `render'"},
    {"User mwhitlock is not in the render group", "User <user> is not in the render group"},
    {"mwhitlock is not in the sudoers file", "<user> is not in the sudoers file"},
    {"mwhitlock : mwhitlock adm render", "<user> : <user> adm render"},
    {"sudo -u mwhitlock clinfo", "sudo -u <user> clinfo"},
    {"# owner: mwhitlock", "# owner: <user>"},
    {"setfacl -m u:mwhitlock:rw x", "setfacl -m u:<user>:rw x"},
    {"x user:mwhitlock:rw-", "x user:<user>:rw-"},
    {"UID: 1000 (mwhitlock)", "UID: 1000 (<user>)"},
    {"session opened for user mwhitlock(uid=1000)", "session opened for user <user>(uid=1000)"},
    {"{'username': 'mwhitlock'}", "{'username': '<user>'}"},
    {"UserId=mwhitlock(1000) NodeList=box12", "UserId=<user>(1000) NodeList=<host>"},
    {"SLURM_JOB_USER=mwhitlock SLURMD_NODENAME=box12",
     "SLURM_JOB_USER=<user> SLURMD_NODENAME=<host>"},
    {"Mar 14 09:26:53 box12 ollama: x", "Mar 14 09:26:53 <host> ollama: x"},
    {"09:26:53 box12 (python3)[77]: x", "09:26:53 <host> (python3)[77]: x"},
    {"wrote core.box12.41231", "wrote core.<host>.41231"},
    {"MPI startup(): 0  41231  box12  {0,1}", "MPI startup(): 0  41231  <host>  {0,1}"},
    {"box12.41231PSM3 has no nic", "<host>.41231PSM3 has no nic"},
    {"box12:pid41231.python: x", "<host>:pid41231.python: x"},
    {"The node 'box12_41231_0' has failed", "The node '<host>_41231_0' has failed"},
    {"slurmstepd-box12: error", "slurmstepd-<host>: error"},
    {"connect to host box12 port 22", "connect to host <host> port 22"},
    {"Connection to box12 closed.", "Connection to <host> closed."},
    {"dial tcp: lookup box12: no such host", "dial tcp: lookup <host>: no such host"},
    {"Running on box12 in /var/lib/ci", "Running on <host> in /var/lib/ci"},
    {"Linux box12 6.8.0-41-generic x86_64", "Linux <host> 6.8.0-41-generic x86_64"},
    {"Linux 6.8.0-41-generic (box12)  03/14/2026", "Linux 6.8.0-41-generic (<host>)  03/14/2026"},
    {"(system='Linux', node='box12')", "(system='Linux', node='<host>')"},
    {"/dev/mapper/box12--vg-root", "/dev/mapper/<host>--vg-root"},
    {"--hf_token xyzzy --api_key plugh --s3 a", "--hf_token <token> --api_key <token> --s3 a"},
    {"--password -xyzzy --token --plugh", "--password <token> --token <token>"},
    {"--hf_token -xyzzy", "--hf_token <token>"},
    {"USER=40712345 SUDO_USER=4071 user=407-ab", "USER=<user> SUDO_USER=<user> user=<user>"},
    {"--aws-secret-access-key xyzzy", "--aws-secret-access-key <token>"},
    {"DB_PWD=xyzzy OPENAI_KEY: plugh", "DB_PWD=<token> OPENAI_KEY: <token>"},
    {"{\"auth\": \"xyzzy\"} AccountKey=plugh==;", "{\"auth\": \"<token>\"} AccountKey=<token>;"},
    {"login me password xyzzy", "login me password <token>"},
    {"a dckr_pat_abcdefghijklmnopqrstu1", "a <token>"},
    {"a npm_abcdefghijklmnopqrstuvwxyz0123456789", "a <token>"},
    {"https://hooks.slack.com/services/T0/B0/xyzzy", "https://<host>/services/<token>"},
    {"https://discord.com/api/webhooks/12/xyzzy", "https://<host>/api/webhooks/<token>"},
    {"ID_SERIAL_SHORT=LQAC1234, Service Tag: 7XQ4K21",
     "ID_SERIAL_SHORT=<serial>, Service Tag: <serial>"},
    {"enx0242ac110002 is down", "enx<address> is down"},
    {"/journal/0123456789abcdef0123456789abcdef/x", "/journal/<uuid>/x"},
    {"core.a.1000.0123456789abcdef0123456789abcdef.7.zst", "core.a.1000.<uuid>.7.zst"},
};

static const char *const kept[] = {
    "25.18.33578.15 and 31.0.101.4885 and 1.3.27191.9",
    "Linux version 6.6.87.2-microsoft-standard-WSL2",
    "nvidia-curand-cu12==10.3.9.90, driver 70.44.1.0, libfoo.so.12.3.0.1",
    "xe 0000:03:00.0: [drm] GT0: at 12:30:45, 8086:56a0",
    "sycl::_V1::exception in c10::xpu::face::add",
    "/usr/local/miniconda3/lib, /data/miniforge3/lib, ~/tools/miniforge3/lib, llvm@17.0.6:~x",
    "undefined symbol: zeInit@LIBZE_1.0, urInit@@LIBUR_LOADER_0.10",
    "see https://github.com/intel/compute-runtime/issues",
    "/usr/lib/x86_64-linux-gnu/libze_loader.so.1 at 127.0.0.1",
    "ERROR 03-14 09:26:53 [core.py:1141] [info][manager.cpp:156] failed",
    "Host: Windows 11, with WSL2",
    "see https://software.intel.com/content and https://pytorch-extension.intel.com/whl",
    "you have opencv-python 4.12.0.88, with eos_token=151645",
    "at module.test.py:120, in torch.nn.mod, http://localhost:8000/a@b",
    "lspci -vv -d 8086::0300",
    "cannot resolve host: no such name",
    "sudo usermod -aG render $USER, gpasswd -a ${USER} render, render:x:992:",
    "chown root:render /dev/dri/renderD128",
    "Device name  Intel(R) Arc(TM) A770 Graphics",
    "Device name  B580",
    ",video and ~5/s, with 1.2~ubuntu/noble",
    "max_tokens=512, host memory: 16 GiB",
    "/root/.cache/pip, /usr/share/ollama/.ollama/x, /run/user/1000/bus",
    "--eos_token end --use_auth_token --max-tokens 5",
    "add the user to the render group, user::rw-, CMAKE_USER=1",
    "Mar 14 09:26:53 ERROR worker: failed on device in /dev",
    "core.py:12 wrote core.python3.41231 and core.41231",
    "User: hello",
    "mask = query@keys > 0, out = weights@values # the product",
    "out = weights@values\n      ~~~~~~~^~~~~~~",
    "$ whoami\nroot\n$ hostname\nbash: hostname: command not found",
    "DOCKER_HOST=unix:///run/docker.sock",
};

static char *redacted(const char *text, const struct identity *who)
{
    autodatabase *database = database_read(NULL, NULL);
    autojson *report = report_new("explain");
    const cJSON *message = report_add_message(report, "log", NULL, text);
    report_redact(report, database, who);
    autojson *once = cJSON_Duplicate(report, true);
    report_redact(report, database, who);
    ck_assert_msg(cJSON_Compare(once, report, true), "a second pass changed: %s",
                  json_text(message, "text"));
    return xstrdup(json_text(message, "text"));
}

START_TEST(private_text_goes)
{
    autofree char *text = redacted(cases[_i][0], &identity);
    ck_assert_str_eq(text, cases[_i][1]);
}
END_TEST

START_TEST(versions_and_symbols_stay)
{
    autofree char *text = redacted(kept[_i], &identity);
    ck_assert_str_eq(text, kept[_i]);
}
END_TEST

static char *findings_of(const struct database *database, cJSON *report)
{
    report_match(database, report);
    autobuffer out = {0};
    json_each(finding, json_get(report, "findings"))
        buffer_printf(&out, "%s %s %s; ", json_text(finding, "id"), json_text(finding, "certainty"),
                      json_text(finding, "severity"));
    return buffer_steal(&out);
}

START_TEST(the_database_s_advice_stays_whole)
{
    autodatabase *database = database_read(NULL, NULL);
    json_each(issue, database_issues(database)) {
        autojson *advice = cJSON_CreateObject();
        for (const char *const *key = TEXT_LIST("title", "cause", "remedy", "distinguish"); *key;
             key++)
            json_copy(advice, issue, *key);
        autojson *original = cJSON_Duplicate(advice, true);
        report_redact(advice, database, &identity);
        ck_assert_msg(cJSON_Compare(advice, original, true), "%s", json_text(issue, "id"));
    }
}
END_TEST

START_TEST(an_escaped_line_break_shields_nothing)
{
    autofree char *escaped = xasprintf("first\\n%s", cases[_i][0]);
    autofree char *text = redacted(escaped, &identity);
    ck_assert_msg(text_ends(text, cases[_i][1]), "%s", text);
}
END_TEST

/* Even for a user and a host named after words that the entries look for. */
START_TEST(redaction_changes_no_finding)
{
    const struct identity awkward = {"intel", "device", "torch", "/home/user", NULL};
    autodatabase *database = database_read(NULL, NULL);
    json_each(issue, database_issues(database))
        json_each_value(example, json_get(json_get(issue, "examples"), "match"))
        {
            autojson *report = example_report(database, example);
            autofree char *before = findings_of(database, report);
            report_redact(report, database, &awkward);
            autofree char *after = findings_of(database, report);
            ck_assert_msg(text_is(before, after), "%s: %s became %s", json_text(issue, "id"),
                          before, after);
        }
}
END_TEST

void unit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, private_text_goes, 0, ARRAY_LENGTH(cases));
    tcase_add_loop_test(tests, an_escaped_line_break_shields_nothing, 0, ARRAY_LENGTH(cases));
    tcase_add_loop_test(tests, versions_and_symbols_stay, 0, ARRAY_LENGTH(kept));
    tcase_add_test(tests, the_database_s_advice_stays_whole);
    tcase_add_test(tests, redaction_changes_no_finding);
}
