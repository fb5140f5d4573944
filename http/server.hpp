// A server: the routes over a catalog of indexes, behind the access policy.
#pragma once

#include <warpdex/device.hpp>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "http/transport/transport.hpp"

namespace warpdex {

struct ServerOptions {
  std::filesystem::path path;  // One index, or a folder of them.
  TransportOptions transport;
  DeviceOptions device;
  std::vector<std::string> api_keys;
  std::filesystem::path backup_folder;  // Empty to refuse backups.
  size_t most_batches = 0;              // That run at a time; 0 for what suits the device.
  size_t most_waiting = 1024;           // Search requests in the queue, before 429s begin.
  bool read_only = false;
  bool elastic_clients = false;
  bool log_requests = false;
};

class Server {
 public:
  // Takes the port, and then opens the indexes.
  explicit Server(const ServerOptions& options);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  [[nodiscard]] int port() const;

  // Serves until `stop`, then answers the requests that have begun and closes the indexes.
  void run();

  // From any thread, once `run` is or will be called.
  void stop();

 private:
  class Service;
  std::unique_ptr<Service> service_;
};

}  // namespace warpdex
