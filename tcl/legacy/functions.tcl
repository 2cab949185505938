# The old commands that belong to no class: name, parameters, and the command that gets their
# parsed values. A parameter's type follows from its name (see commands.tcl), or from ":TYPE".

namespace eval ::ibis::legacy {
    Functions session {
        ibis_init                    {}              Init
        ibis_exit                    {}              Exit
        ibis_get_local_ports_info    {}              LocalPorts
        ibis_set_port                guid            BindPort
        ibis_get_port                {}              BoundPort
        ibis_set_transaction_timeout timeout_ms      SetTimeout
        ibis_set_verbosity           level           SetVerbosity
        ibis_puts                    {verbosity msg} Log
        pmMultiMaxGet                {}              {string cat 64}
        vsMultiMaxGet                {}              {string cat 64}
        crMultiMaxGet                {}              {string cat 64}
        crDestroy                    {}              {string cat 0}
    }

    Functions counters {
        pmGetPortCounters         {lid port_select}               {ReadCounters PortCounters}
        pmGetPortCountersMulti    {num lid_list port_select_list} {ReadCounters PortCounters}
        pmGetExtPortCountersMulti {num lid_list port_select_list}
                                  {ReadCounters PortCountersExtended}
        pmClrAllCounters          {lid port_select}               {ClearCounters port}
        pmClrAllCountersMulti     {num lid_list port_select_list} {ClearCounters {multiple port}}
    }

    Functions vendor {
        crRead       {lid address}                    {ReadConfigSpace single}
        crReadMulti  {num lid_list address}           {ReadConfigSpace multi}
        crWrite      {lid data:word address}          {WriteConfigSpace "CR space"}
        crWriteMulti {num lid_list data:word address} {WriteConfigSpace "all targets CR space"}

        vsCpuRead       {lid size cpu_traget_size address}                  ReadCpu
        vsCpuWrite      {lid size cpu_traget_size data address}             WriteCpu
        vsI2cRead       {lid port_num device_id size address}               {ReadI2c single}
        vsI2cReadMulti  {num lid_list port_num device_id size address}      {ReadI2c multi}
        vsI2cWrite      {lid port_num device_id size address data}          {WriteI2c single}
        vsI2cWriteMulti {num lid_list port_num device_id size address data} {WriteI2c multi}
        vsGpioRead      lid                                                 ReadGpio
        vsGpioWrite     {lid gpio_mask gpio_data}                           WriteGpio
        vsSWReset       {num lid_list}                                      Reset
        vsMirrorRead    lid                                                 ReadMirror
        vsMirrorWrite   {lid rx_mirror tx_mirror}                           WriteMirror

        vsFlashStartMulti       {num lid_list last size address data} OpenFlash
        vsFlashStopMulti        {num lid_list force}                  CloseFlash
        vsFlashSetBankMulti     {num lid_list address}                {AddressFlash MlnxFlashBank}
        vsFlashEraseSectorMulti {num lid_list address}                {AddressFlash MlnxFlashErase}
        vsFlashReadSectorMulti  {num lid_list size address}           ReadFlash
        vsFlashWriteSectorMulti {num lid_list size address data}      WriteFlash

        vsGetGeneralInfo   lid               ReadGeneralInfo
        vsGetPrivateLFTMap {lid upper_ports} ReadPrivateLftMap
    }

    Functions baseboard {
        bbmVpdRead   {lid vpd_device_selector bytes_num offset}        ReadVpd
        bbmVpdWrite  {lid vpd_device_selector bytes_num offset p_data} WriteVpd
        bbmBSNRead   lid {ReadVpdRecord serial}
        bbmVSDRead   lid {ReadVpdRecord serial}
        bbmFWVerRead lid {ReadVpdRecord firmware}
        bbmModRead   lid {ReadVpdRecord module}
        bbmChaRead   lid {ReadVpdRecord chassis}
    }
}
