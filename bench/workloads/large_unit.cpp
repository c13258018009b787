// One unit of a large C++ program. bench/first_report.py links hundreds of copies, each with another
// number in its file's name and in its namespace.
#include <algorithm>
#include <cuda_runtime_api.h>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

using Step = long (*)(void *device);
bool enlist(Step step);
Step next_step();

namespace unit0000 {

template <int N> struct Record {
    std::string name;
    long fields[N];
    bool operator<(const Record &other) const { return fields[0] < other.fields[0]; }
};

template <int N> long digest(const std::vector<long> &keys) {
    std::vector<Record<N>> records;
    std::map<long, std::shared_ptr<Record<N>>> by_key;
    std::unordered_map<std::string, Record<N>> by_name;
    for (long key : keys) {
        records.push_back({std::to_string(key), {key}});
        by_key[key] = std::make_shared<Record<N>>(records.back());
        by_name[records.back().name] = records.back();
    }
    std::sort(records.begin(), records.end());
    std::function<long()> total = [&] { return long(by_key.size() + by_name.size()); };
    return total();
}

template <class T> void upload(void *device, const std::vector<T> &host) {
    cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice); // overruns
}

long work(void *device) {
    std::vector<long> keys(1024);
    if (Step step = next_step()) keys[0] = step(device);
    else upload(device, keys);
    keys.resize(2);
    return digest<1>(keys) + digest<2>(keys) + digest<3>(keys);
}

static const bool enlisted = enlist(work);

}
