// The Gentry-Sahai-Waters scheme modulo 2^32, as a workload. NOT FOR REAL
// SECRETS: the parameters, the randomness and the timing are all unsafe.

#ifndef KFE_BENCHMARKS_GSW_NAND_GSW_H
#define KFE_BENCHMARKS_GSW_NAND_GSW_H

// A ciphertext is a ROWS x COLUMNS matrix. The public key is ROWS x SAMPLES,
// and the secret key times it is small. The secret's last element is 1.
enum { ROWS = 24, BITS = 32, COLUMNS = ROWS * BITS, SAMPLES = 256 };

#endif // KFE_BENCHMARKS_GSW_NAND_GSW_H
