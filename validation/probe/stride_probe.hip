// Times strided accesses, transposes and atomics on the first GPU, and prints a measurement table
// of shipped kernels. It has been compiled, but has not been run on a card.
#include "atomics.h"
#include "strides.h"
#include "transposes.h"

static int usage() {
  fprintf(stderr,
          "usage: stride_probe DEVICE [--list] [strides] [transposes] [atomics] > probe.csv\n"
          "DEVICE is a name such as mi210. --list prints the rows without timing them.\n");
  return 2;
}

int main(int count, char** words) {
  if (count < 2 || words[1][0] == '-') return usage();
  using Part = void (*)(Table&);
  const std::map<std::string, Part> parts = {
      {"strides", strides::measure}, {"transposes", transposes::measure}, {"atomics", atomics::measure}};
  // A part's name in first place means that the device was left out.
  if (parts.count(words[1])) return usage();
  std::vector<Part> chosen;
  bool is_timed = true;
  for (const std::string& word : std::vector<std::string>(words + 2, words + count)) {
    if (word == "--list") {
      is_timed = false;
    } else if (parts.count(word)) {
      chosen.push_back(parts.at(word));
    } else {
      return usage();
    }
  }
  if (chosen.empty()) chosen = {strides::measure, transposes::measure, atomics::measure};
  Table table(words[1], is_timed);
  for (Part measure : chosen) measure(table);
}
