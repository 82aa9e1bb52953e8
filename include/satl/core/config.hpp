#pragma once

// A header declares its non-template entry points, and the .ipp file of the same name defines them
// as SATL_INLINE. By default the header includes that file. The target satl::compiled defines
// SATL_COMPILED, and builds each .ipp file once as a source file.
#ifdef SATL_COMPILED
#define SATL_INLINE
#else
#define SATL_INLINE inline
#endif
