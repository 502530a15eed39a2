#pragma once

#include <stdexcept>

namespace marey {

/// Every failure that Marey reports. The message names the file, task or device, and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The request is wrong in itself, whatever the files hold.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// A device or its driver failed: a kernel did not build, memory ran out, or a command went wrong.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// The caller asked a job to stop.
class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

}  // namespace marey
