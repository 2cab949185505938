# The named bits of the capability masks: whose mask it is, the field, then names and bit numbers.
# `Perf` and `SA` stand for the ClassPortInfo of those classes.

set ::ibis::builtin::capabilities {
    PortInfo {
        CapabilityMask {
            IsSM 1  IsNoticeSupported 2  IsTrapSupported 3  IsOptionalIPDSupported 4
            IsAutomaticMigrationSupported 5  IsSLMappingSupported 6  IsMKeyNVRAM 7  IsPKeyNVRAM 8
            IsLEDInfoSupported 9  IsSMdisabled 10  IsSystemImageGUIDSupported 11
            IsPKeySwitchExternalPortTrapSupported 12  IsCableInfoSupported 13
            IsExtendedSpeedsSupported 14  IsCapabilityMask2Supported 15
            IsCommunicationManagementSupported 16  IsSNMPTunnelingSupported 17  IsReinitSupported 18
            IsDeviceManagementSupported 19  IsVendorClassSupported 20  IsDRNoticeSupported 21
            IsCapabilityMaskNoticeSupported 22  IsBootManagementSupported 23
            IsLinkRoundTripLatencySupported 24  IsClientReregistrationSupported 25
            IsOtherLocalChangesNoticeSupported 26  IsLinkSpeedWidthPairsTableSupported 27
            IsVendorSpecificMadsTableSupported 28  IsMulticastPKeyTrapSuppressionSupported 29
            IsMulticastFDBTopSupported 30  IsHierarchyInfoSupported 31
        }
        CapabilityMask2 {
            IsSetNodeDescriptionSupported 0  IsPortInfoExtendedSupported 1
            IsVirtualizationSupported 2  IsSwitchPortStateTableSupported 3  IsLinkWidth2xSupported 4
            IsLinkSpeedHDRSupported 5  IsLinkSpeedNDRSupported 10  IsExtendedSpeeds2Supported 11
            IsLinkSpeedXDRSupported 12
        }
    }
    PortInfoExtended {
        CapabilityMask {IsFECModeSupported 0}
    }
    Perf {
        CapabilityMask {
            IsAllPortSelectSupported 8  IsExtendedWidthSupported 9  IsExtendedWidthSupportedNoIETF 10
            IsSamplesOnlySupported 11  IsPortXmitWaitSupported 12
            IsInhibitLimitedPKeyMulticastConstraintErrorsSupported 13  IsRSFECCountersSupported 14
            IsQP1DropSupported 15
        }
        CapabilityMask2 {IsPMKeySupported 0  IsAdditionalPortCountersExtendedSupported 1}
    }
    SA {
        CapabilityMask {
            IsSubnetOptionalRecordsSupported 8  IsUDMulticastSupported 9  IsMultiPathSupported 10
            IsReinitSupported 11  IsPortInfoCapMaskMatchSupported 13
        }
        CapabilityMask2 {
            IsQoSSupported 1  IsMulticastFDBTopSupported 3  IsAdditionalGUIDsSupported 5
            IsFullPortInfoRecordSupported 6  IsExtendedSpeedsSupported 7
            IsPortInfoCapMask2MatchSupported 10
        }
    }
}
