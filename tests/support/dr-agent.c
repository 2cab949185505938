/*
 * Lets ibutils' ibis run on ibsim. That program sends directed-route SMPs on its LID-route agent,
 * which the kernel accepts; libumad2sim crashes on the reply unless class 0x81 is registered too.
 */
#include <dlfcn.h>
#include <infiniband/umad.h>
#include <infiniband/umad_types.h>

__attribute__((visibility("default"))) int umad_register(int portid, int mgmt_class,
                                                         int mgmt_version, uint8_t rmpp_version,
                                                         long method_mask[16 / sizeof(long)])
{
    __typeof__(umad_register) *next = NULL;
    *(void **)&next = dlsym(RTLD_NEXT, "umad_register");
    if (mgmt_class == UMAD_CLASS_SUBN_LID_ROUTED) {
        next(portid, UMAD_CLASS_SUBN_DIRECTED_ROUTE, mgmt_version, rmpp_version, NULL);
    }
    return next(portid, mgmt_class, mgmt_version, rmpp_version, method_mask);
}
