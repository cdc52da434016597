/* Nothing here sends a request. */
#include "orchestrator/github/site.h"

#include <stdlib.h>
#include <string.h>

#include "tests/unit.h"

static struct github_site find(struct arena *arena, const char *option)
{
    struct github_site site;
    struct error error;
    assert_true(github_find_site(arena, option, NULL, &site, &error));
    return site;
}

static int clear_variables(void **state)
{
    static const char *const names[] = {"GITHUB_API_URL", "GH_HOST", "GH_REPO",
                                        "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"};
    (void)state;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        unsetenv(names[i]);
    return setenv("PATH", "/nonexistent", 1); /* so that no gh is asked */
}

UNIT(each_way_to_name_a_repository_gives_its_hosts_api)
{
    static const char *const samples[][2] = {
        {"acme/kernels", "https://api.github.com"},
        {"https://GitHub.com/acme/kernels.git", "https://api.github.com"},
        {"git@github.com:acme/kernels.git", "https://api.github.com"},
        {"ssh://git@ssh.github.com:443/acme/kernels", "https://api.github.com"},
        {"corp.ghe.com/acme/kernels", "https://api.corp.ghe.com"},
        {"git.example:8443/acme/kernels", "https://git.example:8443/api/v3"},
    };
    SCOPED_ARENA(arena);
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++) {
        struct github_site site = find(&arena, samples[i][0]);
        assert_string_equal(site.repository, "acme/kernels");
        assert_string_equal(site.api, samples[i][1]);
    }
}

UNIT(variables_name_the_host_when_the_repository_does_not)
{
    SCOPED_ARENA(arena);
    setenv("GH_HOST", "git.example", 1);
    assert_string_equal(find(&arena, "acme/kernels").api, "https://git.example/api/v3");
    assert_string_equal(find(&arena, "github.com/acme/kernels").host, "github.com");
    setenv("GITHUB_API_URL", "https://api.github.com/", 1);
    assert_string_equal(find(&arena, "acme/kernels").api, "https://api.github.com");
    assert_string_equal(find(&arena, "acme/kernels").host, "github.com");
}

UNIT(one_hosts_token_is_not_given_to_another)
{
    SCOPED_ARENA(arena);
    struct github_site hosted = find(&arena, "acme/kernels");
    struct github_site own = find(&arena, "git.example/acme/kernels");
    const char *source;
    struct error error;
    setenv("GH_TOKEN", "for github.com", 1);
    assert_null(github_find_token(&arena, NULL, &own, &source, &error));
    setenv("GH_ENTERPRISE_TOKEN", "for a server", 1);
    assert_string_equal(github_find_token(&arena, NULL, &own, &source, &error), "for a server");
    assert_string_equal(github_find_token(&arena, NULL, &hosted, &source, &error),
                        "for github.com");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(each_way_to_name_a_repository_gives_its_hosts_api, clear_variables),
        cmocka_unit_test_setup(variables_name_the_host_when_the_repository_does_not,
                               clear_variables),
        cmocka_unit_test_setup(one_hosts_token_is_not_given_to_another, clear_variables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
