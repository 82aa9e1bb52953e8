# Compiles SOURCE, whose first line is "// Missing member: NAME". It must compile with
# HAS_MEMBER defined, and otherwise fail with a short diagnostic that names that member.
set(max_line_count 30)

file(STRINGS ${SOURCE} first_line LIMIT_COUNT 1)
string(REGEX REPLACE "^// Missing member: " "" member "${first_line}")
separate_arguments(FLAGS)
set(command ${COMPILER} ${FLAGS} -std=c++23 -fsyntax-only -w -DSATL_COMPILED ${INCLUDES} ${SOURCE})

execute_process(COMMAND ${command} -DHAS_MEMBER COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${command} RESULT_VARIABLE exit_code ERROR_VARIABLE diagnostic)
string(REGEX MATCHALL "\n" newlines "${diagnostic}")
list(LENGTH newlines line_count)
if(exit_code EQUAL 0 OR line_count GREATER max_line_count
   OR NOT diagnostic MATCHES "(error|note):[^\n]*[ .]${member}\\(")
  message(FATAL_ERROR "expected an error of at most ${max_line_count} lines that names ${member}, "
                      "got exit code ${exit_code} and ${line_count} lines:\n${diagnostic}")
endif()
