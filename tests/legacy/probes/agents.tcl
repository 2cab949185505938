# The bytes sent to stub-agent.c, and what its answers read as. It counts at LID 900, refuses at
# 901 and echoes at 902; nobody is at 999.

source [file join [file dirname [info script]] common.tcl]
bind
ibis_set_transaction_timeout 8000
ibis_opts configure -v_key 0xa1a2a3a4a5a6a7a8

proc readAndWrite {object args} {
    sends show 256 [list $object getByLid 900 {*}$args]
    foreach option [options $object cget] {show [list $object cget $option]}
    foreach lid {902 901 999} {sends show 256 [list $object setByLid $lid {*}$args]}
}

foreach call {
    ccClassPortInfoMad ccCongestionInfoMad ccCongestionKeyInfoMad ccSWCongestionLogMad
    ccCACongestionLogMad ccSWCongestionSettingMad {ccSWPortCongestionSettingMad 3}
    ccCACongestionSettingMad {ccTableMad 2} ccTimeStampMad
    smNodeInfoMad {smPortInfoMad 3} smSwitchInfoMad smSMInfoMad {smGuidInfoMad 0x102}
    {smLftBlockMad 0x203} {smMftBlockMad 0xc040 32} {smPkeyTableMad 2 0x304}
    {smSlVlTableMad 1 2} {smVlArbTableMad 1 2}
} {
    readAndWrite {*}$call
}
fill ccNoticeMad
fill smNoticeMad
each {sends show 256} {
    ccNoticeMad trapByLid 902
    ccNoticeMad trapByLid 901
    smPortInfoMad getByDr {1 3} 3
    smNodeInfoMad getByDr {}
}
sends show 128 {smNoticeMad trapByLid 902}
each show {
    smNoticeMad trapByLid 999
    smNoticeMad trapByLid 2
    ccNoticeMad trapByLid 2
}

foreach lid {900 901 999} {
    each {sends show 256} {
        crRead $lid 0x12345678
        crReadMulti 2 [list $lid 902] 0xf0014
        crWrite $lid 0x11223344 0xf0014
        vsI2cWriteMulti 2 [list $lid 902] 1 0x50 8 0x1234 {0x11 0x22 0x33}
        vsI2cRead $lid 1 0x50 0 0x1234
        vsFlashReadSectorMulti 1 $lid 0 0x1234
        pmClrAllCounters $lid 3
    }
}

# These succeeded with no answer, or read a refusal as data.
each {sends show 256} {
    crWriteMulti 2 {900 902} 0x11223344 0xf0014
    vsCpuWrite 900 8 2 {0x11 0x22 0x33} 0x1234
    vsI2cWrite 900 2 0x50 6 0x1234 {10 010}
    vsSWReset 2 {900 902}
    vsMirrorWrite 900 0x11 0x22
    vsMirrorWrite 901 0x11 0x22
    vsFlashWriteSectorMulti 2 {900 902} 8 0x1234 {0x11 0x22 0x33}
    vsGetGeneralInfo 900
    vsGetGeneralInfo 902
    vsGetPrivateLFTMap 900 0
    vsGetPrivateLFTMap 900 1
    pmGetPortCounters 900 3
    pmGetExtPortCountersMulti 1 900 3
    pmClrAllCountersMulti 2 {900 902} {3 4}
    pmClrAllCountersMulti 1 901 3
}

# The old shell kept only the last word of these, so only their failures are compared.
foreach {command lid} {quietly 900 show 901 show 999} {
    each [list sends $command 256] {
        vsCpuRead $lid 8 2 0x1234
        vsI2cRead $lid 1 0x50 8 0x1234
        vsI2cReadMulti 2 [list $lid $lid] 2 0x50 8 0x1234
        vsGpioRead $lid
        vsMirrorRead $lid
        vsFlashStartMulti 1 $lid 1 8 0x1234 {0x11 0x22 0x33}
        vsFlashStopMulti 1 $lid 1
        vsFlashSetBankMulti 1 $lid 0x1234
        vsFlashEraseSectorMulti 1 $lid 0x1234
        vsFlashReadSectorMulti 1 $lid 8 0x1234
    }
}

# It failed all of these, even when they were answered.
each {sends show 256} {
    bbmVpdRead 901 0xa0 4 0x1234
    bbmVpdWrite 901 0xa0 1 0x1234 7
    bbmBSNRead 901
    bbmVSDRead 999
    bbmFWVerRead 901
    bbmModRead 901
    bbmChaRead 999
}
