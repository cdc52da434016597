// What the scripted programs' cases can do, whatever the framework.
#pragma once

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <unistd.h>
#include <vector>

// A line of the file $CASES is a name, a tab, and actions with tabs between them.
struct Script {
    std::string name;
    std::vector<std::string> actions;
};

inline std::vector<Script> read_scripts()
{
    std::vector<Script> scripts;
    std::ifstream file(getenv("CASES") ? getenv("CASES") : "cases");
    for (std::string line; std::getline(file, line);) {
        std::vector<std::string> fields;
        for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
            end = line.find('\t', start);
            fields.push_back(line.substr(start, end - start));
        }
        scripts.push_back({fields[0], {fields.begin() + 1, fields.end()}});
    }
    return scripts;
}

// A mock of a CUDA context that a fault has poisoned.
inline bool poisoned;

inline void log_run(const std::string &name)
{
    std::ofstream("ran", std::ios::app) << std::to_string(getpid()) + " " + name + "\n";
}

// Returns false if the action is a check that has failed.
inline bool act(const std::string &action)
{
    std::string verb = action.substr(0, action.find(' '));
    std::string rest = action.substr(std::min(action.size(), verb.size() + 1));
    if (verb == "print")
        std::cout << rest << "\n";
    if (verb == "mutter")
        std::cout << rest;
    if (verb == "warn")
        std::cerr << rest << "\n";
    if (verb == "flood")
        std::cout << std::string(std::stoul(rest), 'x');
    if (verb == "crash")
        raise(SIGSEGV);
    if (verb == "_exit")
        std::_Exit(std::stoi(rest));
    if (verb == "exit")
        exit(std::stoi(rest));
    if (verb == "sleep")
        usleep(std::stod(rest) * 1e6);
    if (verb == "mute")
        return freopen("/dev/null", "w", stdout);
    if (verb == "shell")
        return system(rest.c_str()) == 0;
    poisoned |= verb == "poison";
    return verb != "fail" && !(verb == "use" && poisoned);
}
