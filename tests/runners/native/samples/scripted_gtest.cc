// A GoogleTest program whose cases are read from a file, so that one build serves every test.
// "Suite.<up>" and "Suite.<down>" are a test suite's hooks, and "<up>" and "<down>" the program's.
#include <gtest/gtest.h>
#include <map>

#include "actions.hpp"

static std::map<std::string, std::vector<std::string>> hooks;

static void perform(const std::vector<std::string> &actions)
{
    const int cudaSuccess = 0;
    for (const std::string &action : actions) {
        if (action == "skip")
            GTEST_SKIP() << "not here";
        if (action == "die") {
            EXPECT_DEATH(abort(), "");
        } else if (action.rfind("status ", 0) == 0) {
            EXPECT_EQ(std::stoi(action.substr(7)), cudaSuccess);
        } else if (action.rfind("property ", 0) == 0) {
            testing::Test::RecordProperty("note", action.substr(9));
        } else {
            ASSERT_TRUE(act(action)) << action;
        }
    }
}

struct Scripted : testing::Test {
    Script script;
    explicit Scripted(Script script) : script(script)
    {
    }
    static void hook(const char *name)
    {
        std::string suite = testing::UnitTest::GetInstance()->current_test_suite()->name();
        perform(hooks[suite + name]);
    }
    static void SetUpTestSuite()
    {
        hook(".<up>");
    }
    static void TearDownTestSuite()
    {
        hook(".<down>");
    }
    void TestBody() override
    {
        log_run(script.name);
        perform(script.actions);
    }
};

struct Global : testing::Environment {
    void SetUp() override
    {
        perform(hooks["<up>"]);
    }
    void TearDown() override
    {
        perform(hooks["<down>"]);
    }
};

int main(int count, char **arguments)
{
    int line = 0;
    for (const Script &script : read_scripts()) {
        size_t dot = script.name.find('.');
        line++;
        if (script.name.back() == '>')
            hooks[script.name] = script.actions;
        else
            testing::RegisterTest(script.name.substr(0, dot).c_str(),
                                  script.name.substr(dot + 1).c_str(), nullptr, nullptr, "cases",
                                  line, [=]() -> Scripted * { return new Scripted(script); });
    }
    testing::InitGoogleTest(&count, arguments);
    if (getenv("OWN_FILTER"))
        testing::GTEST_FLAG(filter) = getenv("OWN_FILTER");
    testing::AddGlobalTestEnvironment(new Global);
    testing::TestEventListeners &listeners = testing::UnitTest::GetInstance()->listeners();
    if (getenv("NO_PRINTER"))
        delete listeners.Release(listeners.default_result_printer());
    return RUN_ALL_TESTS();
}
