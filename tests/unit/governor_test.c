/* Tests of the governor with synthetic frame costs that are delayed and noisy. */
#include "support/check.h"
#include "support/random_input.h"

#include <emberwake/governor.h>

typedef struct governor_stats {
    uint32_t change_count, over_budget_count;
} governor_stats;

static governor_stats run_governor(ew_governor *governor, const double *costs, double load,
                                   uint32_t frame_count, rng *random) {
    governor_stats stats = {};
    double pending_costs[4] = {};
    for (uint32_t frame = 0; frame < frame_count; frame++) {
        const ew_quality before = governor->quality;
        const double delayed_cost = pending_costs[frame % 4];
        pending_costs[frame % 4] =
            costs[before] * load * sample_uniform(random, 0.9, 1.1) * (frame % 97 == 0 ? 20 : 1);
        assert_ok(ew_governor_update(governor, delayed_cost, nullptr));
        stats.change_count += governor->quality != before;
        stats.over_budget_count += costs[before] * load > governor->budget;
    }
    return stats;
}

TEST(governor_any_budget_settles_without_oscillation) {
    for (uint32_t seed = 0; seed < 200; seed++) {
        rng random = {seed};
        double costs[4] = {1};
        for (size_t i = 1; i < 4; i++) {
            costs[i] = costs[i - 1] * sample_uniform(&random, 1.1, 5);
        }
        ew_governor governor = ew_governor_default(sample_uniform(&random, 1.2, 1.5 * costs[3]));
        run_governor(&governor, costs, 1, 1200, &random);
        const governor_stats last_minute = run_governor(&governor, costs, 1, 3600, &random);
        assert_le(last_minute.change_count, 2);
        assert_true(costs[governor.quality] < 1.05 * governor.budget ||
                    last_minute.over_budget_count < 30);
        assert_true(governor.quality == EW_QUALITY_FULL ||
                    costs[governor.quality] * 3 > 0.6 * governor.budget ||
                    costs[governor.quality + 1] > 0.6 * governor.budget);
    }
}

TEST(governor_load_spike_lowers_quality_within_second_then_recovers) {
    static const double costs[] = {1, 2, 4, 8};
    rng random = {1};
    ew_governor governor = ew_governor_default(12);
    run_governor(&governor, costs, 1, 600, &random);
    assert_int_equal(governor.quality, EW_QUALITY_FULL);
    run_governor(&governor, costs, 10, 60, &random);
    assert_int_equal(governor.quality, EW_QUALITY_MINIMUM);
    run_governor(&governor, costs, 1, 3600, &random);
    assert_int_equal(governor.quality, EW_QUALITY_FULL);
    governor.most = EW_QUALITY_BUDGETED;
    run_governor(&governor, costs, 1, 1, &random);
    assert_int_equal(governor.quality, EW_QUALITY_BUDGETED);
}

TEST(governor_invalid_cost_or_budget_is_rejected) {
    ew_governor governor = ew_governor_default(12);
    assert_int_equal(ew_governor_update(&governor, NAN, nullptr), EW_ERROR_INVALID);
    governor.budget = 0;
    assert_int_equal(ew_governor_update(&governor, 1, nullptr), EW_ERROR_INVALID);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(governor_any_budget_settles_without_oscillation),
        cmocka_unit_test(governor_load_spike_lowers_quality_within_second_then_recovers),
        cmocka_unit_test(governor_invalid_cost_or_budget_is_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
