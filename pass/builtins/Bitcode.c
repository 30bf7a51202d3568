// The compiled form of libc/Library.c, as data.

#include <stddef.h>

alignas(4) const unsigned char KFELibraryBitcode[] = {
#embed "Library.bc"
};
const size_t KFELibraryBitcodeSize = sizeof KFELibraryBitcode;
