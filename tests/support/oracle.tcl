# Asks other projects' headers and libraries, through a C program made for the purpose.

# Runs STATEMENTS as a program's main function, and returns what they print.
proc runC {header statements args} {
    makeFile "#include <stddef.h>\n#include <stdio.h>\n#include <$header>
        int main(void) {\n$statements\nreturn 0; }" oracle.c
    exec cc -w -I/usr/include/infiniband -o oracle oracle.c {*}$args
    exec ./oracle
}

# An attribute's fields as {name offset width}; an array gives one for each entry.
proc places {attribute} {
    set places {}
    foreach field [dict get [ibis attribute info $attribute] fields] {
        dict with field {}
        if {$count eq "" || $count <= 1} {
            lappend places [list $name $offset $width]
            continue
        }
        for {set i 0} {$i < $count} {incr i} {
            lappend places [list $name$i [expr {$offset + $i * $stride}] $width]
        }
    }
    return $places
}

# Names compare without letter case and underscores.
proc plain {name} {
    string tolower [string map {_ ""} $name]
}
