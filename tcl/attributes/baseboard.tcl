# Baseboard management.

ibis attribute define BMNotice -class BM -id 0x0002 -methods {Get Set Trap TrapRepress} \
    -summary "A baseboard event; trap 259 is a wrong B_Key" -fields [concat \
    [ibis::builtin::notice {
        259 {
            {LIDADDR             0  16}
            {METHOD             16   8 -type hex}
            {ATTRIBUTEID        32  16 -type hex}
            {ATTRIBUTEMODIFIER  48  32 -type hex}
            {QP                 88  24}
            {BKEY              112  64 -type key}
            {GIDADDR           176 128 -type gid}
        }
    }] {{IssuerGID 512 128 -type gid}}]

ibis attribute define BKeyInfo -class BM -id 0x0010 \
    -summary "The key that guards baseboard management" -fields {
    {B_Key             0 64 -type key -hiddenby B_KeyProtectBit}
    {B_KeyProtectBit  64  1}
    {B_KeyLeasePeriod 80 16}
    {B_KeyViolations  96 16}
}

ibis attribute define VPDAccess -summary "A range of a device's vital product data" -fields {
    {BMSequence      0   16}
    {BMSourceDevice 16    8 -type hex}
    {BMParmCount    24    8}
    {DeviceSelector 32    8 -type hex}
    {NumBytes       40   16}
    {Offset         56   16 -type hex}
    {Data           72 1464 -type bytes}
}

ibis attribute define WriteVPD -class BM -id 0x0020 -methods Set -noread \
    -summary "Writes vital product data; -parameters is 5 more than -count" -modifiers {
    {device -field DeviceSelector -required}
    {address -field Offset -required}
    {count -field NumBytes -required -min 1 -max 183}
    {parameters -field BMParmCount -required -min 6 -max 188}
    {source -field BMSourceDevice -default 0xfe}
} -fields {
    {VPDAccess 0 1536 -include}
}

ibis attribute define ReadVPD -class BM -id 0x0021 -methods Get \
    -summary "Reads vital product data" -modifiers {
    {device -field DeviceSelector -required}
    {address -field Offset -default 0}
    {count -field NumBytes -required -min 1 -max 183}
    {parameters -field BMParmCount -default 5}
    {source -field BMSourceDevice -default 0xfe}
} -fields {
    {VPDAccess 0 1536 -include}
}
