# What the requester and the responder agree on.

package require ibis

set here {-gid 2001:db8::1 -gidindex 1 -hoplimit 64}
set vendor {-class 0x30 -oui 0x123456}

ibis attribute define Register {*}$vendor -id 0x10 -fields {{Value 0 32} {Other 32 32}}
# Answers the Nth try with a Tag, by status or after a delay; with N 0, never.
ibis attribute define Reluctant {*}$vendor -id 0x11 -methods Get \
    -modifiers {{tag 0 8} {try 8 8} {busy 16 1} {delay 17 15}} -fields {{Try 0 8}}
# How many requests with a tag have come, and with how many transaction ids.
ibis attribute define Tally {*}$vendor -id 0x12 -methods Get \
    -modifiers {{tag 0 8}} -fields {{Requests 0 8} {Ids 8 8}}
