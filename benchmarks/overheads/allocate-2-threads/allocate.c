#include "../allocate/allocate.c" // NOLINT(bugprone-suspicious-include)
