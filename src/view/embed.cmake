# cmake -DOUTPUT=FILE.c -P embed.cmake: joins the files of page/ into the text that page.c writes
# before and after a scene.

set(folder ${CMAKE_CURRENT_LIST_DIR}/page)
file(READ ${folder}/page.html page)
string(REGEX MATCHALL "@[a-z]+\\.[a-z]+@" marks "${page}")
foreach(mark IN LISTS marks)
  string(REPLACE "@" "" name ${mark})
  file(READ ${folder}/${name} text)
  # The scripts are modules so that each can be linted. In the page they share one scope.
  string(REGEX REPLACE "\nimport [^\n]*" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  string(REPLACE ${mark} "${text}" page "${page}")
endforeach()

string(REGEX REPLACE "@SCENE@.*" "" head "${page}")
string(REGEX REPLACE ".*@SCENE@" "" tail "${page}")
file(WRITE ${OUTPUT} "/* Made by embed.cmake. */\n")
foreach(part head tail)
  string(HEX "${${part}}" digits)
  string(REGEX REPLACE ".." "0x\\0," bytes ${digits})
  file(APPEND ${OUTPUT} "const unsigned char nrm_page_${part}[] = {${bytes}0};\n")
endforeach()
