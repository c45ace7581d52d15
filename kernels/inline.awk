# Replaces each #include "FILE" with the file: a driver's compiler has no include path.
function emit(text,    path, line, status) {
    if (text !~ /^#include "/) {
        print text
        return
    }
    split(text, part, "\"")
    path = directory "/" part[2]
    while ((status = (getline line <path)) > 0)
        emit(line)
    if (status < 0) {
        print "cannot read " path >"/dev/stderr"
        exit 1
    }
    close(path)
}

{ emit($0) }
