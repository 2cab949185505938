# Writes the index of the packages' parts, given the files under tcl/. tcl/DIR/NAME.tcl is the
# package ibis::DIR::NAME, and each verb that it declares is the package ibis::verb::VERB.
# A part is provided before it is read, so that parts may require each other.
# The index is two loops, because Tcl would compile a command for each part at every start.

function verb(name) {
    verbs = verbs "    " name " " package "\n"
}

FNR == 1 {
    path = substr(FILENAME, length("tcl/") + 1)
    count = split(substr(path, 1, length(path) - length(".tcl")), names, "/")
    package = "ibis::" names[1]
    if (count > 2 || names[1] != names[2]) {
        for (i = 2; i <= count; i++)
            package = package "::" names[i]
        parts = parts "    " package " " path "\n"
    }
}

/^ *ibis::([a-z]+::)?verb [a-z]/ { verb($2) }

# For verbs that a loop declares.
/^# Verbs: / { for (i = 3; i <= NF; i++) verb($i) }

END {
    print "apply {{scripts version} {"
    print "foreach {part path} {\n" parts "} {"
    print "    package ifneeded $part $version \"package provide $part $version; [list source -encoding utf-8 $scripts/$path]\""
    print "}"
    print "foreach {verb part} {\n" verbs "} {"
    print "    package ifneeded ibis::verb::$verb $version \"package require $part; package provide ibis::verb::$verb $version\""
    print "}"
    print "}} $scripts " version
}
