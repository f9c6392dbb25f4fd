// Blurs, filters and denoises frames with Debian's OpenCV, through UMat. scripts/bench builds this.
//   stint-bench-opencv video device=NAME width=N height=N count=N out=FOLDER
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/photo.hpp>

#include "tests/benchmarks/settings.hpp"

int main(int count, char** words) {
  const baseline::Settings settings(count, words);
  setenv("OPENCV_OPENCL_DEVICE", ("::" + settings.text("device")).c_str(), 1);
  // Otherwise each side of the comparison would delete the binaries that the other has cached.
  setenv("OPENCV_OPENCL_CACHE_CLEANUP", "0", 1);
  if (!cv::ocl::useOpenCL()) {
    std::cerr << "OpenCV does not use the device.\n";
    return 1;
  }
  cv::Mat frame(static_cast<int>(settings.number("height")), static_cast<int>(settings.number("width")),
                CV_8UC3);
  cv::randu(frame, 0, 256);
  const cv::Matx33f sharpen(0, -1, 0, -1, 5, -1, 0, -1, 0);
  cv::Mat result;

  const auto began = std::chrono::steady_clock::now();
  for (auto left = settings.number("count"); left > 0; --left) {
    cv::UMat given, blurred, filtered, grey, denoised;
    frame.copyTo(given);
    cv::GaussianBlur(given, blurred, {7, 7}, 1.5);
    cv::filter2D(blurred, filtered, -1, sharpen);
    cv::cvtColor(filtered, grey, cv::COLOR_BGR2GRAY);
    cv::fastNlMeansDenoising(grey, denoised);
    denoised.copyTo(result);
    // Each frame depends on the last result.
    frame.at<cv::Vec3b>(0, 0)[0] += result.at<uchar>(0, 0);
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;

  const std::filesystem::path folder = settings.text("out");
  std::filesystem::create_directories(folder);
  std::ofstream(folder / "frame.raw", std::ios::binary).write(result.ptr<char>(), result.total());
  std::cout << "{\"compute\": " << took.count() << "}\n";
}
