#include "perf/bench/vendor_call.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cctype>
#include <map>

#include "blas/cuda/vendor.hpp"
#include "perf/bench/gpu.hpp"

namespace tesela::bench {
namespace {

cudaDataType data_type(Type type) {
  return with_scalar(type, []<class T>(T /*zero*/) { return blas::vendor_type<T>; });
}

int flag(Uplo uplo) { return blas::fill_mode(uplo); }
int flag(Side side) { return side == Side::left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT; }
int flag(Diag diag) { return diag == Diag::unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT; }
int flag(Op op) {
  return op == Op::none ? CUBLAS_OP_N : op == Op::transpose ? CUBLAS_OP_T : CUBLAS_OP_C;
}

bool takes_data_types(Api api) { return api == Api::generic || api == Api::generic_plain; }

std::string symbol(const Call& call, Type type) {
  const auto letter = static_cast<char>(std::toupper(static_cast<char>(type)));
  if (is_cusolver(call.api)) {
    return fmt::format("cusolverDn{}{}", takes_data_types(call.api) ? 'X' : letter, call.name);
  }
  return fmt::format("cublas{}{}{}_64", letter, call.name, call.api == Api::blas ? "_v2" : "");
}

void* find(const std::string& name) {
  const auto library = name.starts_with("cublas") ? blas::Library::cublas : blas::Library::cusolver;
  void* const handle = blas::open_library(library);
  if (handle && !dlsym(handle, name.c_str())) throw Absent("the library has no " + name);
  return blas::find_function(library, name);
}

void run(const ForeignCall& call, const std::string& name) {
  // Both libraries call success 0.
  const int status = call.run<int>();
  if (status != 0) throw Error(fmt::format("{} failed with status {}", name, status));
}

/// What the function `creator` makes, once in a process.
void* handle_from(const std::string& creator) {
  static std::map<std::string, void*> handles;
  void*& handle = handles[creator];
  if (!handle) {
    ForeignCall call(find(creator));
    call.pass(static_cast<void*>(&handle));
    run(call, creator);
  }
  return handle;
}

}  // namespace

VendorCall::VendorCall(const Call& call, const Arrays& operands, const Arrays& values)
    : api_(call.api), type_(operands.front().type), name_(symbol(call, type_)), call_(find(name_)) {
  call_.pass(handle_from(is_cusolver(api_) ? "cusolverDnCreate" : "cublasCreate_v2"));
  if (api_ == Api::generic) call_.pass(handle_from("cusolverDnCreateParams"));
  const Overloaded pass{
      [&](Index size) { call_.pass(size); },
      [&](Slot slot) { pass_array(operand_at(operands, slot)); },
      [&](Corner corner) {
        pass_array(operand_at(operands, corner.slot).block(corner.row, corner.col, 0, 0));
      },
      [&](Copy copy) {
        pass_array(own_arrays_.emplace_back(operand_at(values, copy.slot).copy_to(Memory::device)));
      },
      [&](Column column) { pass_column(operand_at(operands, column.slot), column.first); },
      [&](Factor factor) { call_.pass_by_reference(factor, type_); },
      [&](Workspace) { pass_workspace(); },
      [&](Iterations) { call_.pass_by_reference(0); },
      [&](Info) {
        info_ = gpu_allocate(sizeof(int), Memory::device);
        blas::check(cudaMemset(info_.get(), 0, sizeof(int)), "clearing info");
        blas::check(cudaDeviceSynchronize(), "clearing info");
        call_.pass(info_.get());
      },
      [&](auto other) {
        if constexpr (std::is_enum_v<decltype(other)>) {
          call_.pass(flag(other));
        } else {
          throw Error(name_ + " cannot take an argument that is Fortran's alone");
        }
      }};
  for (const Argument& argument : call.arguments) std::visit(pass, argument);
}

void VendorCall::enqueue() {
  if (workspace_position_) call_.replace(*workspace_position_, device_workspace_->data.get());
  run(call_, name_);
}

int VendorCall::info() const {
  int value = 0;
  if (info_) {
    blas::check(cudaMemcpy(&value, info_.get(), sizeof(value), cudaMemcpyDeviceToHost),
                "reading info");
  }
  return value;
}

std::shared_ptr<VendorCall::DeviceWorkspace> VendorCall::shared_workspace() {
  static std::weak_ptr<DeviceWorkspace> alive;
  auto workspace = alive.expired() ? std::make_shared<DeviceWorkspace>() : alive.lock();
  alive = workspace;
  return workspace;
}

void VendorCall::pass_column(const Array& array, Index first) {
  if (array.type == Type::index) {
    pivots_position_ = call_.count();
  } else if (takes_data_types(api_)) {
    call_.pass(data_type(type_));
  }
  call_.pass(array.at(first, 0));
}

void VendorCall::pass_array(const Array& array) {
  pass_column(array);
  call_.pass(array.ld);
}

/// The query takes the arguments so far, with a few differences from one API to the next.
void VendorCall::pass_workspace() {
  if (api_ == Api::generic) call_.pass(data_type(type_));
  const std::string query_name = name_ + "_bufferSize";
  ForeignCall query(find(query_name), call_);
  if (api_ == Api::generic && pivots_position_) query.remove(*pivots_position_);
  if (api_ == Api::refining) query.pass(nullptr);
  const std::int64_t* size = query.pass_by_reference(0);
  const std::int64_t* host_bytes = query.pass_by_reference(0);
  run(query, query_name);
  if (api_ == Api::typed && static_cast<std::int32_t>(*size) < 0) {
    throw Absent(query_name + " overflows its 32 bits");
  }

  // Some releases count Xtrtri's in entries too.
  const bool in_entries = api_ == Api::typed || api_ == Api::generic_plain;
  pass_device_workspace(*size * (in_entries ? scalar_size(type_) : 1));
  call_.pass(*size);
  if (!takes_data_types(api_)) return;
  host_workspace_.resize(*host_bytes);
  call_.pass(host_workspace_.data());
  call_.pass(*host_bytes);
}

void VendorCall::pass_device_workspace(std::size_t bytes) {
  if (DeviceWorkspace& shared = *device_workspace_; bytes >= shared.bytes) {
    shared = {};
    shared = {gpu_allocate(bytes + 1, Memory::device), bytes + 1};
  }
  workspace_position_ = call_.count();
  call_.pass(nullptr);
}

}  // namespace tesela::bench
