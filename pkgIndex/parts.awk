# Writes the index of the packages' parts, given the files under tcl/. tcl/DIR/NAME.tcl is the
# package ibis::DIR::NAME, and each verb that it declares is the package ibis::verb::VERB.
# A part is provided before it is read, so that parts may require each other.

function verb(name) {
    printf "package ifneeded ibis::verb::%s %s {package require %s; package provide ibis::verb::%s %s}\n",
        name, version, package, name, version
}

FNR == 1 {
    path = substr(FILENAME, length("tcl/") + 1)
    count = split(substr(path, 1, length(path) - length(".tcl")), names, "/")
    package = "ibis::" names[1]
    if (count > 2 || names[1] != names[2]) {
        for (i = 2; i <= count; i++)
            package = package "::" names[i]
        printf "package ifneeded %s %s \"package provide %s %s; [list source -encoding utf-8 $scripts/%s]\"\n",
            package, version, package, version, path
    }
}

/^ *ibis::([a-z]+::)?verb [a-z]/ { verb($2) }

# For verbs that a loop declares.
/^# Verbs: / { for (i = 3; i <= NF; i++) verb($i) }
