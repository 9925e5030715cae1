package dev.fallow.scenarios.estate;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.azure.AzureApi;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.demo.sandbox.azure.PretendAzure;
import dev.fallow.demo.sandbox.azure.ResourceGroup;
import dev.fallow.demo.sandbox.azure.Subscription;
import dev.fallow.finance.bills.BillAttribution;
import dev.fallow.model.finding.Status;
import dev.fallow.model.money.BudgetStatus;
import dev.fallow.policy.Budget;
import dev.fallow.rules.OwnerResolver;
import dev.fallow.scenarios.events.Events;
import dev.fallow.testing.Outcome;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Rig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SubscriptionsTest {
    private static final String LIVE = "00000000-0000-0000-0000-000000000002";
    private static final String INHERIT = ", inherit-subscription-tags: true";
    private static final Duration PASS = Duration.ofMinutes(5);

    @AutoClose
    private final Rig rig = new Rig();

    private final Subscription dev = rig.azure()
            .subscription(PretendAzure.SUBSCRIPTION)
            .named("Shop Dev/Test")
            .under("shop-dev", "nonprod");
    private final Subscription live =
            rig.azure().subscription(LIVE).named("db-live").under("prod");
    private final AzureObject inDev = rig.group().publicIp("in-dev");
    private final ResourceGroup liveGroup = rig.azure().group(LIVE, "rg-live", "westeurope");
    private final AzureObject inLive = liveGroup.publicIp("in-live");

    private static String delete(String scope, String more) {
        return "  - {name: orphans, kinds: [azure.public-ip], scope: " + scope
                + ", when: {orphaned: {for: 0s}}, action: delete, grace: 0s, mode: enforce" + more + "}\n";
    }

    private Map<String, String> scan(String scope, String... more) {
        return rig.scan(delete(scope, ""), String.join("", more)).statuses();
    }

    private void breakTheIndexOfSubscriptions() {
        rig.traffic()
                .always(
                        "ResourceGraph",
                        (request, service) -> request.body().contains("ResourceContainers")
                                ? Reply.error(403, "AccessDenied", "No.")
                                : service.get());
    }

    @Test
    void aScopeTakesManagementGroupsAtAnyDepthAndSubscriptionsByName() {
        for (String scope : List.of(
                "{management-groups: [NonProd]}",
                "{management-groups: shop-dev group}",
                "{management-groups: /providers/Microsoft.Management/managementGroups/nonprod/}",
                "{management-groups: Tenant Root Group, except: {management-groups: prod}}",
                "{subscriptions: [shop dev/test]}",
                "{except: {subscriptions: [db-*]}}")) {
            assertThat(scan(scope)).as(scope).isEqualTo(Map.of("in-dev", "due"));
        }
        assertThat(scan("{subscriptions: [db*]}"))
                .as("a pattern that could be an id is only an id")
                .isEmpty();
    }

    @Test
    void aPatternNeverMatchesTheRootGroupAndSoTheWholeTenant() {
        dev.under("tenant-a");
        assertThat(scan("{management-groups: [tenant*]}")).isEqualTo(Map.of("in-dev", "due"));
        assertThat(scan("{management-groups: ['*" + AzureApi.TENANT.substring(2, 4) + "*']}"))
                .isEmpty();
        assertThat(scan("{management-groups: ['" + AzureApi.TENANT + "']}")).hasSize(2);
    }

    @Test
    void aPatternThatCouldBePartOfAnIdStillProtectsByName() {
        live.named("Shop Acceptance");
        assertThat(scan("{except: {subscriptions: ['*acc*']}}")).isEqualTo(Map.of("in-dev", "due"));
        assertThat(scan("all", "exemptions: [{scope: {subscriptions: ['*acc*']}}]"))
                .containsEntry("in-live", "held");
    }

    private static String nights(String scope) {
        return "  - {name: nights, kinds: [azure.vm], scope: " + scope
                + ", when: {outside: office}, action: stop, mode: enforce}\n" + Policies.OFFICE;
    }

    @Test
    void aRequestForAnEnvironmentTouchesNothingWhoseMembershipIsUnknown() {
        AzureObject member = rig.group().vm("member", "Standard_B2s").power("deallocated");
        liveGroup.vm("running-in-live", "Standard_B2s");
        liveGroup.vm("stopped-in-live", "Standard_B2s").power("deallocated");
        rig.start(nights("all"), "environments: {shop: {scope: {management-groups: shop-dev}}}\n");
        breakTheIndexOfSubscriptions();
        rig.run(PASS.multipliedBy(2));

        assertThat(rig.fallow("stop", "shop").refusal())
                .contains("whether member still belongs", "management groups cannot be read");
        rig.fallow("start", "shop").done();
        rig.run(PASS);
        assertThat(rig.changes()).containsExactly("POST " + member.id() + "/start");
    }

    @Test
    void anEnvironmentWhoseMembersWereNeverReadSaysSo() {
        liveGroup.vm("running-in-live", "Standard_B2s");
        breakTheIndexOfSubscriptions();
        rig.start(nights("all"), "environments: {shop: {scope: {management-groups: shop-dev}}}\n");
        assertThat(rig.fallow("stop", "shop").refusal())
                .contains("cannot tell which resources belong to environment shop");
    }

    @Test
    void aBookingOutlastsAPassThatCannotReadManagementGroups() {
        AzureObject vm = rig.group().vm("vm", "Standard_B2s").power("deallocated");
        AtomicBoolean broken = new AtomicBoolean();
        rig.traffic()
                .always(
                        "ResourceGraph",
                        (request, service) -> broken.get() && request.body().contains("ResourceContainers")
                                ? Reply.error(403, "AccessDenied", "No.")
                                : service.get());
        rig.start(nights("{management-groups: nonprod}"));
        rig.fallow("start", "vm", "--at", "12:10 UTC").done();
        broken.set(true);
        rig.run(PASS.multipliedBy(3));
        broken.set(false);
        rig.run(PASS.multipliedBy(3));
        assertThat(rig.changes()).containsExactly("POST " + vm.id() + "/start");
    }

    @Test
    void aScanAsksAboutAllSubscriptionsInTwoCalls() {
        List<String> queries = new CopyOnWriteArrayList<>();
        rig.traffic().always("ResourceGraph|^GET /subscriptions(/[^/]+)?$", (request, service) -> {
            if (request.body().contains("ResourceContainers")
                    || request.method().equals("GET")) {
                queries.add(request.line());
            }
            return service.get();
        });
        scan("{management-groups: nonprod}");
        assertThat(queries)
                .as("one list finds them, as it always did")
                .containsExactly(
                        "GET /subscriptions",
                        "GET /subscriptions",
                        "POST /providers/Microsoft.ResourceGraph/resources");
    }

    @Test
    void aSubscriptionsTagsProtectAtOnce() {
        live.tag("Env", "Prod").tag("managed-by", "terraform");
        assertThat(scan("all")).isEqualTo(Map.of("in-dev", "due", "in-live", "held"));

        live.tag("managed-by", "people");
        liveGroup.publicIp("scratch").tag("env", "dev");
        assertThat(scan("{except: {tags: {env: prod}}}")).isEqualTo(Map.of("in-dev", "due", "scratch", "due"));
        assertThat(scan("all", "exemptions: [{scope: {tags: {env: prod}}}]"))
                .isEqualTo(Map.of("in-dev", "due", "in-live", "held", "scratch", "due"));
        assertThat(rig.scan(delete("all", "").replace("{orphaned", "{expr: \"!('env' in resource.tags)\", orphaned"))
                        .statuses())
                .isEqualTo(Map.of("in-dev", "due"));

        live.tag("fallow-keep", "true");
        inLive.tag("fallow-keep", "2020-01-01");
        assertThat(rig.scan(delete("{names: in-live}", "")).out())
                .contains("Its subscription's fallow-keep tag keeps it");
    }

    @Test
    void theyBringNothingInUntilAPolicyAsks() {
        dev.tag("env", "dev");
        String byExpression = delete("all", "%s").replace("{orphaned", "{expr: \"'env' in resource.tags\", orphaned");

        assertThat(scan("{tags: {env: dev}}")).isEmpty();
        assertThat(rig.scan(byExpression.formatted("")).statuses()).isEmpty();
        assertThat(scan("all", "exemptions: [{scope: {except: {tags: {env: dev}}}}]"))
                .containsEntry("in-dev", "held");
        assertThat(rig.scan(delete("{tags: {env: dev}}", INHERIT)).statuses()).isEqualTo(Map.of("in-dev", "due"));
        assertThat(rig.scan(byExpression.formatted(INHERIT)).statuses()).isEqualTo(Map.of("in-dev", "due"));
    }

    @Test
    void aSubscriptionNamesAScheduleOnlyForAPolicyThatAsks() {
        dev.tag("schedule", "dawn");
        rig.group().vm("vm", "Standard_B2s");
        String nights = "  - {name: nights, kinds: [azure.vm], when: {outside: {tag: schedule}}, action: stop%s}\n"
                + Policies.OFFICE;

        assertThat(rig.scan(nights.formatted("")).statuses()).isEmpty();
        assertThat(rig.scan(nights.formatted(INHERIT)).out()).contains("Schedule dawn");
    }

    @Test
    void aTagThatTakesAResourceOutOfOnePolicyDoesNotHandItToABolderOne() {
        dev.tag("env", "dev");
        String shield =
                "  - {name: shield, kinds: [azure.public-ip], scope: {except: {tags: {env: dev}}}, when: {orphaned: {for: 0s}}, action: report, priority: 5%s}\n";

        assertThat(scan("{names: in-dev}", shield.formatted(""))).containsEntry("in-dev", "held");
        assertThat(scan("{names: in-dev}", shield.formatted(INHERIT))).containsEntry("in-dev", "due");
    }

    @Test
    void membershipThatCannotBeReadIsUnknownOnlyWhereItMatters() {
        breakTheIndexOfSubscriptions();
        Map<String, String> unknown = Map.of("in-dev", "unknown", "in-live", "unknown");

        assertThat(scan("{management-groups: nonprod}")).isEqualTo(unknown);
        assertThat(scan("{except: {management-groups: prod}}")).isEqualTo(unknown);
        assertThat(scan("all", "exemptions: [{scope: {management-groups: prod}}]"))
                .isEqualTo(unknown);
        Outcome unaffected = rig.scan(delete("{subscriptions: db-live}", ""));
        assertThat(unaffected.statuses()).isEqualTo(Map.of("in-live", "due"));
        assertThat(unaffected.done() + unaffected.err()).contains("management groups of account");
    }

    @Test
    void tagsThatCannotBeReadMakeEverythingInTheSubscriptionUnknown() {
        breakTheIndexOfSubscriptions();
        // The first list finds the subscriptions, and the second describes them.
        rig.traffic().times(1, "^GET /subscriptions$", (request, service) -> service.get());
        rig.traffic()
                .always(
                        "^GET /subscriptions$",
                        (request, service) ->
                                service.get().edited(list -> ((ObjectNode) list.at("/value/1")).put("tags", "broken")));
        liveGroup.tag("env", "prod");
        rig.azure().group(LIVE, "rg-other", "westeurope").publicIp("other");

        Outcome scan = rig.scan(delete("{except: {tags: {env: prod}}}", ""));

        assertThat(scan.statuses()).isEqualTo(Map.of("in-dev", "due", "other", "unknown"));
        assertThat(scan.out()).contains("Its subscription's tags cannot be read");
        assertThat(scan.exit()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"nothing", "tagged", "moved", "renamed", "index fails", "read fails"})
    void theFreshCheckReadsTheSubscriptionAgain(String meanwhile) {
        rig.policies(delete("{management-groups: nonprod, except: {subscriptions: '*live*'}}", ""));
        rig.restart();
        rig.runUntilQueued();
        switch (meanwhile) {
            case "tagged" -> {
                rig.azure().freezeIndex();
                dev.tag("fallow-keep", "true");
            }
            case "moved" -> dev.under("prod");
            case "renamed" -> dev.named("Shop Live");
            case "index fails" -> breakTheIndexOfSubscriptions();
            case "read fails" ->
                rig.traffic()
                        .always(
                                "^GET " + dev.id() + "$",
                                (request, service) -> Reply.error(403, "AuthorizationFailed", "No."));
            default -> {}
        }
        rig.skip(Duration.ofSeconds(31));
        rig.act();

        assertThat(rig.changes()).isEqualTo(meanwhile.equals("nothing") ? List.of("DELETE " + inDev.id()) : List.of());
    }

    @Test
    void aPassThatFollowsTheFeedSeesANewTagAndAMoveAndAPushedEventBringsItOn() {
        rig.skip(Duration.ofHours(1));
        rig.start(delete("{management-groups: nonprod}", "").replace("enforce", "observe"));
        live.under("nonprod");
        rig.run(PASS);
        assertThat(rig.finding(inLive).status()).isEqualTo(Status.DUE);

        rig.skip(Duration.ofMinutes(1));
        live.tag("fallow-keep", "true");
        rig.stages()
                .eventIntake()
                .take(List.of(Events.azure(
                        live.id() + "/providers/Microsoft.Resources/tags/default",
                        "Microsoft.Resources/tags/write",
                        rig.now())));
        rig.run(Duration.ofSeconds(2), Duration.ofSeconds(1));

        assertThat(rig.finding(inLive).status()).isEqualTo(Status.HELD);
        assertThat(rig.traffic().matching(LIVE + "/resourcegroups$"))
                .as("full listings")
                .hasSize(1);
    }

    @Test
    void aBudgetTakesAManagementGroupAndASubscriptionsTagsOnlyIfItAsks() {
        live.tag("team", "shop");
        rig.watchMoney();
        rig.start(delete("all", "").replace("enforce", "observe"), """
                budgets:
                  all: {scope: all, monthly: 100 USD}
                  group: {scope: {management-groups: prod}, monthly: 100 USD}
                  plain: {scope: {tags: {team: shop}}, monthly: 100 USD}
                  asking: {scope: {tags: {team: shop}}, monthly: 100 USD, inherit-subscription-tags: true}
                """);
        BillAttribution bills = new BillAttribution(rig.store(), OwnerResolver.NONE);
        Map<String, Budget> budgets =
                rig.stages().installation().config().policies().budgets();
        rig.run(Duration.ofMinutes(10));
        Map<String, Double> spent = rig
                .store()
                .read(tables -> tables.budgetStatuses().all())
                .stream()
                .collect(Collectors.toMap(
                        BudgetStatus::budget, status -> status.spent().amount().doubleValue()));

        assertThat(bills.mayReach(budgets.get("group").scope(), "", PretendAzure.SUBSCRIPTION))
                .isFalse();
        assertThat(spent.get("group")).isCloseTo(spent.get("all") / 2, Offset.offset(0.011));
        assertThat(spent).containsEntry("asking", spent.get("group")).containsEntry("plain", 0.0);
    }

    @Test
    void exportsGiveASubscriptionInEitherFormOrLeaveItsMembershipUnknown() {
        rig.write("exports/ips.json", "[" + inDev.at("") + "]");
        rig.policies(delete("{management-groups: nonprod}", ""));
        Supplier<Outcome> scan =
                () -> rig.fallow("scan", "--from", rig.folder().resolve("exports"), "--format", "json");
        assertThat(scan.get().statuses()).isEqualTo(Map.of("in-dev", "unknown"));

        rig.write("exports/containers.json", """
                {"data": [{"id": "%s", "name": "Dev", "properties": {"managementGroupAncestorsChain": [{"name": "nonprod"}]}}]}
                """.formatted(dev.id()));
        assertThat(scan.get().statuses()).isEqualTo(Map.of("in-dev", "due"));

        rig.write("exports/subscriptions.json", """
                {"value": [{"id": "%s", "displayName": "Dev", "tags": {"fallow-keep": ""}}]}
                """.formatted(dev.id()));
        assertThat(scan.get().statuses()).isEqualTo(Map.of("in-dev", "held"));
    }

    @Test
    void aPolicyTestCanNameTheSubscription() {
        rig.policies(delete("{management-groups: nonprod}", ""));
        rig.write("policies/test.test.yaml", """
                tests:
                  - {name: in, policy: orphans, resource: {orphaned: true, subscription: {management-groups: NonProd}}, expect: {status: due}}
                  - {name: out, policy: orphans, resource: {orphaned: true}, expect: {status: none}}
                """);
        rig.fallow("policy", "test").done();
    }

    @Test
    void aMisspeltManagementGroupInAnExemptionIsReported() {
        Outcome scan = rig.scan(delete("all", ""), "exemptions: [{scope: {management-groups: prd}}]");
        assertThat(scan.out() + scan.err()).contains("Did you mean 'prod'?");
    }
}
