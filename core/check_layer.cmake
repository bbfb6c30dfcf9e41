# Fails if one of FILES includes a header of this project from outside LAYERS.
list(JOIN LAYERS "|" allowed)
foreach(file ${FILES})
    file(STRINGS ${file} includes REGEX "^ *# *include *(\"|<(app|core|ui|tests)/)")
    list(FILTER includes EXCLUDE REGEX "\"core/(${allowed})/[a-z_0-9/]+\\.h\"")
    if(includes)
        message(SEND_ERROR "${file} has ${includes}, but may include only core/${allowed}")
    endif()
endforeach()
