/* A text file that cmake/Embed.cmake compiles into the program. */
#ifndef EW_CORE_EMBEDDED_FILE_H
#define EW_CORE_EMBEDDED_FILE_H

typedef struct ew_embedded_file {
    const char *name, *text;
} ew_embedded_file;

#endif
