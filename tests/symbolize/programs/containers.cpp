/* Draws in enough of the standard library to have thousands of deeply inlined calls. */
#include <algorithm>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

int main(int argc, char **argv) {
    std::vector<std::string> words(argv, argv + argc);
    std::stable_sort(words.begin(), words.end(), std::greater<std::string>());
    std::map<std::string, std::shared_ptr<std::vector<size_t>>> places;
    std::unordered_map<size_t, std::function<std::string()>> by_length;
    for (size_t i = 0; i < words.size(); i++) {
        auto &list = places[words[i]];
        if (!list)
            list = std::make_shared<std::vector<size_t>>();
        list->push_back(i);
        by_length[words[i].size()] = [&words, i] { return words.at(i) + "!"; };
    }
    for (const auto &entry : by_length)
        std::cout << entry.second() << places.size() << '\n';
}
