// Times launches, and prints each as a row of a measurement table.
#pragma once
#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

inline void check(hipError_t status) {
  if (status == hipSuccess) return;
  fprintf(stderr, "stride_probe: %s\n", hipGetErrorString(status));
  exit(1);
}

// The parameters of a shipped kernel. One that a row leaves out has its default.
using Parameters = std::map<std::string, size_t>;
const char* const kColumns[] = {"n", "stride", "workgroup", "pitch", "element", "pad", "bins", "spacing"};

class Table {
 public:
  // Of each of the two arrays.
  static constexpr size_t kBytes = size_t(2) << 30;

  // Unless `is_timed`, the rows have no times and no GPU is needed.
  Table(const char* device, bool is_timed) : device_(device), is_timed_(is_timed) {
    if (is_timed_) {
      for (void*& array : arrays_) {
        check(hipMalloc(&array, kBytes));
        check(hipMemset(array, 0, kBytes));
      }
      check(hipEventCreate(&start_));
      check(hipEventCreate(&stop_));
    }
    printf("device,kernel,");
    for (const char* column : kColumns) printf("%s,", column);
    printf("way,time_ns\n");
  }

  template <class Element>
  Element* source() const { return static_cast<Element*>(arrays_[0]); }

  template <class Element>
  Element* target() const { return static_cast<Element*>(arrays_[1]); }

  template <class Launch>
  void add(const char* kernel, const Parameters& parameters, Launch launch, const char* way = "") {
    std::string row = device_ + "," + kernel + ",";
    for (const char* column : kColumns) {
      if (parameters.count(column)) row += std::to_string(parameters.at(column));
      row += ",";
    }
    std::string time = is_timed_ ? std::to_string(median_ns(launch)) : "";
    printf("%s%s,%s\n", row.c_str(), way, time.c_str());
    // A run that is cut short keeps the rows that it has.
    fflush(stdout);
  }

 private:
  static constexpr int kRepeats = 5;

  // The first launch only warms up.
  template <class Launch>
  long long median_ns(Launch launch) {
    std::vector<float> milliseconds(1 + kRepeats);
    for (float& elapsed : milliseconds) {
      check(hipEventRecord(start_));
      launch();
      check(hipGetLastError());
      check(hipEventRecord(stop_));
      check(hipEventSynchronize(stop_));
      check(hipEventElapsedTime(&elapsed, start_, stop_));
    }
    std::sort(milliseconds.begin() + 1, milliseconds.end());
    return static_cast<long long>(1e6 * milliseconds[1 + kRepeats / 2]);
  }

  std::string device_;
  bool is_timed_;
  void* arrays_[2] = {};
  hipEvent_t start_ = nullptr, stop_ = nullptr;
};
