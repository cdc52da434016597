// A Catch2 program whose cases are read from a file. An action that starts with "[" gives tags.
#include <catch2/catch_get_random_seed.hpp>
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_macros.hpp>

#include "actions.hpp"

struct Scripted : Catch::ITestInvoker {
    Script script;
    explicit Scripted(Script script) : script(script)
    {
    }
    void invoke() const override
    {
        const int cudaSuccess = 0;
        log_run(script.name);
        for (const std::string &action : script.actions) {
            if (action == "skip")
                SKIP("not here");
            else if (action == "seed")
                std::ofstream("seeds", std::ios::app) << Catch::getSeed() << "\n";
            else if (action.rfind("status ", 0) == 0)
                CHECK(std::stoi(action.substr(7)) == cudaSuccess);
            else
                CHECK(act(action));
        }
    }
};

int main(int count, char **arguments)
{
    static const std::vector<Script> scripts = read_scripts();
    size_t line = 0;
    for (const Script &script : scripts) {
        bool tagged = !script.actions.empty() && script.actions[0][0] == '[';
        Catch::AutoReg(Catch::Detail::make_unique<Scripted>(script), {"cases", ++line}, "",
                       {script.name, tagged ? script.actions[0].c_str() : ""});
    }
    return Catch::Session().run(count, arguments);
}
