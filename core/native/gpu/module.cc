// What Dawn's binding has no option for: a choice among GPUs of one name, and silence.
// This addon is also a Vulkan layer, which hides every GPU but one from Dawn and from onnxruntime's copy of Dawn.
#include <fcntl.h>
#include <node_api.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <string>
#include <vector>

namespace {

// The little of Vulkan's ABI that the layer needs, so that it compiles without Vulkan's headers.
using Function = void (*)();
using GetProcAddr = Function (*)(void* instance, const char* name);
constexpr int kSuccess = 0, kIncomplete = 5, kInitializationFailed = -3;
constexpr int kLoaderCreateInfo = 47, kLayerLinkInfo = 0, kProperties2 = 1000059001, kIdProperties = 1000071004;

struct LayerLink {
  LayerLink* next;
  GetProcAddr get_proc_addr;
};

struct CreateInfo {
  int type;
  CreateInfo* next;
  // These two only where `type` is kLoaderCreateInfo.
  int function;
  LayerLink* link;
};

// Room for either kind of properties. The device's UUID comes first among its ids.
struct Properties {
  int type;
  Properties* next;
  uint8_t bytes[1024];
};

uint8_t kept_uuid[16];
std::atomic<bool> is_hiding, has_hidden;
std::atomic<GetProcAddr> below;

template <typename Result, typename... Arguments>
Result CallBelow(void* instance, const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(below.load()(instance, name))(arguments...);
}

int CreateInstance(CreateInfo* info, const void* allocator, void** instance) {
  CreateInfo* loader = info->next;
  while (loader && (loader->type != kLoaderCreateInfo || loader->function != kLayerLinkInfo)) loader = loader->next;
  if (!loader) return kInitializationFailed;
  below = loader->link->get_proc_addr;
  loader->link = loader->link->next;
  return CallBelow<int>(nullptr, "vkCreateInstance", info, allocator, instance);
}

int EnumerateDevices(void* instance, uint32_t* count, void** devices) {
  const auto enumerate = [&](uint32_t* size, void** list) {
    return CallBelow<int>(instance, "vkEnumeratePhysicalDevices", instance, size, list);
  };
  if (!is_hiding) return enumerate(count, devices);
  std::vector<void*> all(256);
  uint32_t size = all.size();
  if (const int result = enumerate(&size, all.data()); result < 0) return result;
  has_hidden = true;
  for (uint32_t at = 0; at < size; at++) {
    Properties ids{kIdProperties}, properties{kProperties2, &ids};
    CallBelow<void>(instance, "vkGetPhysicalDeviceProperties2", all[at], &properties);
    if (std::memcmp(ids.bytes, kept_uuid, sizeof kept_uuid) != 0) continue;
    if (devices && *count == 0) return kIncomplete;
    if (devices) devices[0] = all[at];
    *count = 1;
    return kSuccess;
  }
  *count = 0;
  return kSuccess;
}

// (uuid) An empty one shows every GPU again.
napi_value KeepOnly(napi_env env, napi_callback_info info) {
  size_t count = 1, size = 0;
  napi_value uuid;
  void* bytes;
  napi_get_cb_info(env, info, &count, &uuid, nullptr, nullptr);
  napi_get_buffer_info(env, uuid, &bytes, &size);
  if (size == sizeof kept_uuid) std::memcpy(kept_uuid, bytes, size);
  is_hiding = size == sizeof kept_uuid;
  return nullptr;
}

napi_value HasHidden(napi_env env, napi_callback_info) {
  napi_value result;
  napi_get_boolean(env, has_hidden, &result);
  return result;
}

std::mutex hold_lock;
int holds = 0, real_stderr = -1, real_flags = 0;
FILE* held = nullptr;

// C's stderr, which under the launcher is not descriptor 2. Without a temporary file, it stays as it is.
napi_value HoldStderr(napi_env, napi_callback_info) {
  std::lock_guard lock(hold_lock);
  if (holds++ > 0 || !(held = std::tmpfile())) return nullptr;
  real_flags = fcntl(fileno(stderr), F_GETFD);
  if ((real_stderr = fcntl(fileno(stderr), F_DUPFD_CLOEXEC, 0)) >= 0) dup2(fileno(held), fileno(stderr));
  return nullptr;
}

// The last to release it gets what was written meanwhile.
napi_value ReleaseStderr(napi_env env, napi_callback_info) {
  std::lock_guard lock(hold_lock);
  std::string text(1 << 16, '\0');
  ssize_t size = 0;
  if (--holds == 0 && held) {
    dup2(real_stderr, fileno(stderr));
    fcntl(fileno(stderr), F_SETFD, real_flags);
    close(real_stderr);
    size = pread(fileno(held), text.data(), text.size(), 0);
    std::fclose(held);
  }
  napi_value result;
  napi_create_string_utf8(env, text.data(), size > 0 ? size : 0, &result);
  return result;
}

}  // namespace

extern "C" __attribute__((visibility("default"))) Function BoxwoodGetInstanceProcAddr(void* instance,
                                                                                      const char* name) {
  if (!std::strcmp(name, "vkGetInstanceProcAddr")) return reinterpret_cast<Function>(BoxwoodGetInstanceProcAddr);
  if (!std::strcmp(name, "vkCreateInstance")) return reinterpret_cast<Function>(CreateInstance);
  if (!std::strcmp(name, "vkEnumeratePhysicalDevices")) return reinterpret_cast<Function>(EnumerateDevices);
  return below ? below.load()(instance, name) : nullptr;
}

NAPI_MODULE_INIT() {
  const napi_property_descriptor functions[] = {{"keepOnly", nullptr, KeepOnly},
                                                {"hasHidden", nullptr, HasHidden},
                                                {"holdStderr", nullptr, HoldStderr},
                                                {"releaseStderr", nullptr, ReleaseStderr}};
  napi_define_properties(env, exports, std::size(functions), functions);
  return exports;
}
