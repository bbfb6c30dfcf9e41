# Generates the definitions of getBuildId(), whose value starts with a hash of FILES, and of getInstructionSet().
foreach(file ${FILES})
    file(SHA256 ${file} hash)
    string(SHA256 identity "${identity}${hash}")
endforeach()
string(SUBSTRING ${identity} 0 16 identity)
file(WRITE build_identity.cpp "#include <string_view>
namespace gac {
const char* getBuildId() { return \"${identity}/${INSTRUCTION_SET}\"; }
std::string_view getInstructionSet() { return \"${INSTRUCTION_SET}\"; }
}
")
