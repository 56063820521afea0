// compiles same|numbers|templates|broken builds with hipRTC.
#include <hip/hiprtc.h>
#include <stdio.h>
#include <string.h>

#include <string>

int main(int, char **arguments) {
  std::string how = arguments[1];
  for (int i = 0; i < (how == "numbers" ? 6 : how == "broken" ? 1 : 2); i++) {
    std::string number = std::to_string(i), name = "fill<" + number + ">";
    std::string value = how == "broken" ? "undeclared" : how == "numbers" ? number : "N";
    std::string source = "template <int N> __global__ void fill(int *a) { *a = " + value + "; }";
    const char *options[] = {"--gpu-architecture=gfx900"};
    hiprtcProgram program;
    hiprtcCreateProgram(&program, source.c_str(), "fill.hip", 0, nullptr, nullptr);
    hiprtcAddNameExpression(program, how == "templates" ? name.c_str() : "fill<1>");
    hiprtcResult result = hiprtcCompileProgram(program, 1, options); // the build
    printf("%d\n", result);
    hiprtcDestroyProgram(&program);
  }
}
