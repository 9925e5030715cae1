package dev.fallow.scenarios;

import static dev.fallow.testing.Policies.COURSE;
import static dev.fallow.testing.Policies.DELETE_ORPHANS;
import static dev.fallow.testing.Policies.withoutNotice;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.collect.Iterables;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.azure.AzureObject;
import dev.fallow.demo.sandbox.azure.ResourceGroup;
import dev.fallow.model.Truth;
import dev.fallow.model.finding.Phase;
import dev.fallow.model.finding.Status;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.telemetry.TrackedResource;
import dev.fallow.requests.OpenFinding;
import dev.fallow.testing.Rig;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class OrphansTest {
    @AutoClose
    private final Rig rig = new Rig();

    private final ResourceGroup group = rig.group();

    @Test
    void disksOfKubernetesVolumesAreHeld() {
        group.disk("tagged", "Premium_LRS", 128).tag("kubernetes.io-created-for-pv-name", "pv");
        rig.azure().group("MC_rg_aks_westeurope").disk("in-node-group", "Premium_LRS", 128);
        assertThat(runCourse()).containsOnly(Map.entry("tagged", Status.HELD), Map.entry("in-node-group", Status.HELD));
    }

    @Test
    void onlyUnattachedDisksQualifyAndRecoveryMarksProtectInAnyState() {
        Stream.of("ActiveSAS", "Reserved", "ReadyToUpload", "ActiveUpload", "Frozen")
                .forEach(state -> group.disk(state, "Premium_LRS", 128).set("/properties/diskState", state));
        group.disk("db-ASRReplica", "Premium_LRS", 128);
        group.disk("asrseeddisk-1", "Premium_LRS", 128);
        assertThat(runCourse())
                .containsOnly(Map.entry("db-ASRReplica", Status.HELD), Map.entry("asrseeddisk-1", Status.HELD));
    }

    @Test
    void anyAssociationOfAnAddressIsUse() {
        group.publicIp("of-gateway")
                .set(
                        "/properties/natGateway/id",
                        group.itself().id() + "/providers/Microsoft.Network/natGateways/elsewhere");
        group.publicIp("of-prefix")
                .set(
                        "/properties/publicIPPrefix",
                        group.add("Microsoft.Network/publicIPPrefixes", "prefix")
                                .reference());
        AzureObject namedOnlyByItsUser = group.publicIp("named");
        group.networkInterface("nic", namedOnlyByItsUser);
        namedOnlyByItsUser.set("/properties/ipConfiguration", null);
        assertAllAreInUse();
    }

    @Test
    void aBalancerThatOnlyForwardsPortsIsInUse() {
        group.loadBalancer("ssh")
                .set("/properties/backendAddressPools", List.of())
                .set(
                        "/properties/inboundNatRules",
                        List.of(Map.of("properties", Map.of("backendIPConfiguration", Map.of("id", "nic")))));
        assertAllAreInUse();
    }

    @Test
    void bothWaysOfListingAPoolsMembersCountAndSoDoesAnEmptyScaleSet() {
        group.loadBalancer("by-address")
                .set(
                        "/properties/backendAddressPools/0/properties/loadBalancerBackendAddresses",
                        List.of(Map.of("name", "one")));
        group.loadBalancer("by-interface")
                .set(
                        "/properties/backendAddressPools/0/properties/backendIPConfigurations",
                        List.of(Map.of("id", "nic")));
        AzureObject ofScaleSet = group.loadBalancer("of-scale-set");
        group.add("Microsoft.Compute/virtualMachineScaleSets", "at-zero")
                .set(
                        "/properties/virtualMachineProfile/pools",
                        List.of(Map.of("id", ofScaleSet.id().toUpperCase(Locale.ROOT) + "/backendAddressPools/pool")));
        assertAllAreInUse();
    }

    @Test
    void anOldDiskCountsFromWhenItWasDetached() {
        AzureObject disk = group.disk("old", "Premium_LRS", 128)
                .set(
                        "/properties/timeCreated",
                        rig.now().minus(Duration.ofDays(400)).toString())
                .attachTo(null);
        rig.skip(Duration.ofMinutes(5));
        rig.set("poll.inventory", "12h").start(withoutNotice(DELETE_ORPHANS).replace("for: 30m", "for: 15d"));
        rig.run(Duration.ofDays(14).plusHours(12), Duration.ofHours(12));
        assertThat(rig.finding(disk).status()).isEqualTo(Status.PENDING);
        rig.run(Duration.ofDays(1), Duration.ofHours(12));
        assertThat(disk.exists()).isFalse();
    }

    @Test
    void useCancelsTheNoticeAndANewGracePeriodStarts() {
        AzureObject disk = group.disk("marked", "Premium_LRS", 128);
        AzureObject vm = group.vm("vm", "Standard_B2s");
        Duration day = Duration.ofDays(1);
        rig.set("poll.inventory", "1d")
                .start(DELETE_ORPHANS.replace("for: 30m", "for: 0s").replace("grace: 30m", "grace: 14d"));
        rig.run(day.multipliedBy(3), day);
        disk.attachTo(vm);
        rig.run(day.multipliedBy(10), day);
        disk.attachTo(null);
        rig.run(day.multipliedBy(14), day);

        assertThat(rig.changes()).isEmpty();
        assertThat(rig.slack().sections())
                .extracting(text -> text.lines().findFirst().orElseThrow())
                .extracting(line -> line.replaceFirst("( on .*)?\\.$", ""))
                .containsExactly(
                        "marked will be deleted",
                        "marked will not be deleted after all",
                        "marked will be deleted",
                        "Reminder: marked will be deleted");
        rig.run(day.multipliedBy(2), day);
        assertThat(disk.exists()).isFalse();
    }

    @Test
    void aUseThatFellBetweenTwoPollsAlsoCancels() {
        AzureObject disk = group.disk("brief", "Premium_LRS", 128);
        rig.start(DELETE_ORPHANS);
        rig.runUntilQueued();
        disk.attachTo(group.vm("vm", "Standard_B2s")).attachTo(null);
        rig.act();
        assertThat(rig.changes()).isEmpty();
        assertThat(rig.finding(disk).status()).isEqualTo(Status.PENDING);
    }

    @Test
    void timeWithNoDaemonDoesNotCountAsWaiting() {
        AzureObject address = group.publicIp("address");
        rig.start(withoutNotice(DELETE_ORPHANS).replace("for: 30m", "for: 7d"));
        rig.skip(Duration.ofDays(10));
        rig.restart();
        rig.run(COURSE);
        assertThat(rig.finding(address).status()).isEqualTo(Status.PENDING);
    }

    @Test
    void aNewResourceUnderAnOldNameStartsFromNothing() {
        group.publicIp("reused");
        rig.start(DELETE_ORPHANS);
        rig.runUntilQueued();
        AzureObject successor = group.publicIp("reused");
        rig.act();
        assertThat(rig.changes()).isEmpty();
        assertThat(rig.finding(successor).status()).isEqualTo(Status.PENDING);
    }

    @Test
    void aDiskGoesOnlyAfterItsSnapshotIsWholeAndThatSnapshotIsKept() {
        AzureObject disk = group.disk("data", "Premium_LRS", 128).tag("owner", "team@example.com");
        List<Integer> copiedAtDelete = new CopyOnWriteArrayList<>();
        rig.traffic().always("^DELETE", (request, service) -> {
            copiedAtDelete.add(snapshot().at("/properties/completionPercent").asInt());
            return service.get();
        });
        rig.azure().operationsTake(Duration.ofMinutes(6));
        rig.start(DELETE_ORPHANS);
        rig.run(COURSE.multipliedBy(3));

        assertThat(disk.exists()).isFalse();
        assertThat(copiedAtDelete).containsExactly(100);
        assertThat(snapshot().at("/tags/owner").asText()).isEqualTo("team@example.com");
        assertThat(LocalDate.parse(snapshot().at("/tags/fallow-keep").asText()))
                .isAfterOrEqualTo(LocalDate.ofInstant(rig.now(), ZoneOffset.UTC).plusDays(30));
        assertThat(rig.finding(snapshot()).status()).isEqualTo(Status.HELD);
        assertThat(rig.slack().sections())
                .anyMatch(text ->
                        text.contains("Its snapshot is kept: " + snapshot().id()));
    }

    @Test
    void aDiskWhoseSnapshotFailsIsNotDeleted() {
        AzureObject disk = group.disk("data", "Premium_LRS", 128);
        rig.traffic().always("^PUT", (request, service) -> Reply.error(403, "AuthorizationFailed", "No snapshots."));
        rig.start(DELETE_ORPHANS);
        rig.run(COURSE.multipliedBy(3));
        assertThat(rig.changes()).singleElement().asString().startsWith("PUT");
        assertThat(rig.actions(disk)).containsExactly("action.started", "action.failed");
    }

    @Test
    void aDiskThatIsUsedWhileItsSnapshotIsTakenIsNotDeleted() {
        AzureObject disk = group.disk("data", "Premium_LRS", 128);
        rig.start(DELETE_ORPHANS);
        rig.runUntilQueued();
        rig.act();
        rig.skip(Duration.ofSeconds(1));
        disk.attachTo(group.vm("vm", "Standard_B2s")).attachTo(null);
        rig.run(Duration.ofMinutes(20));
        assertThat(rig.changes()).singleElement().asString().startsWith("PUT");
        assertThat(rig.actions(disk)).endsWith("action.cancelled");
    }

    @Test
    void aDiskIsNotDeletedIfItsSnapshotGoesDuringASlowCheck() {
        AzureObject disk = group.disk("data", "Premium_LRS", 128);
        rig.traffic().times(1, "^DELETE", (request, service) -> {
            rig.traffic().times(1, "^GET .*/disks/data$", (read, disks) -> {
                snapshot().delete();
                rig.skip(Duration.ofSeconds(45));
                return disks.get();
            });
            return Reply.error(429, "TooManyRequests", "Later.");
        });
        rig.start(DELETE_ORPHANS);
        rig.run(COURSE.multipliedBy(2));
        assertThat(disk.exists()).isTrue();
        assertThat(rig.actions(disk)).endsWith("action.failed");
    }

    @Test
    void aDiskIsNotDeletedIfItsSnapshotGoesFirst() {
        AzureObject disk = group.disk("data", "Premium_LRS", 128);
        rig.traffic().times(1, "^DELETE", (request, service) -> {
            snapshot().delete();
            return Reply.error(429, "TooManyRequests", "Later.");
        });
        rig.start(DELETE_ORPHANS);
        rig.run(COURSE.multipliedBy(2));
        assertThat(disk.exists()).isTrue();
        assertThat(rig.actions(disk)).endsWith("action.failed");
    }

    @Test
    void aDnsNameAndALastSnapshotAlwaysNeedApproval() {
        AzureObject named = group.publicIp("named").set("/properties/dnsSettings/domainNameLabel", "portal");
        AzureObject disk = group.disk("gone", "Premium_LRS", 128);
        AzureObject older = group.snapshot("older", disk);
        AzureObject last = group.snapshot("last", disk)
                .set(
                        "/properties/timeCreated",
                        rig.now().minus(Duration.ofDays(1)).toString());
        disk.delete();
        rig.start(withoutNotice(DELETE_ORPHANS));
        rig.run(COURSE);

        assertThat(rig.changes()).containsExactly("DELETE " + older.id());
        assertThat(rig.findings())
                .extracting(OpenFinding::resource, OpenFinding::stage)
                .containsOnly(tuple(named.id(), Phase.APPROVAL), tuple(last.id(), Phase.APPROVAL));
    }

    @Test
    void aSnapshotOfADiskThatWasMovedIsNoOrphan() {
        AzureObject before = group.disk("db", "Premium_LRS", 128);
        group.snapshot("backup", before);
        rig.azure()
                .group("new-home")
                .disk("db", "Premium_LRS", 128)
                .set("/properties/uniqueId", before.at("/properties/uniqueId"))
                .attachTo(group.vm("vm", "Standard_B2s"));
        before.delete();
        assertAllAreInUse();
    }

    private AzureObject snapshot() {
        return Iterables.getOnlyElement(rig.azure().all("Microsoft.Compute/snapshots"));
    }

    /** An orphan beside them shows that the policy ran, and would have found them. */
    private void assertAllAreInUse() {
        group.publicIp("control").tag("fallow-keep", "true");

        assertThat(runCourse()).containsOnly(Map.entry("control", Status.HELD));
        assertThat(rig.store()
                        .resources()
                        .map(TrackedResource::resource)
                        .filter(resource -> resource.kind().is(Kind.Trait.ATTACHABLE)
                                && !resource.name().equals("control")))
                .isNotEmpty()
                .allSatisfy(resource -> assertThat(resource.usage().orphaned())
                        .as(resource.name())
                        .isEqualTo(Truth.FALSE));
    }

    /** Runs an enforcing policy, checks that it changed nothing, and returns the findings. */
    private Map<String, Status> runCourse() {
        rig.start(withoutNotice(DELETE_ORPHANS).replace("for: 30m", "for: 0s"));
        rig.run(Duration.ofMinutes(10));
        assertThat(rig.changes()).isEmpty();
        return rig.findings().stream().collect(Collectors.toMap(OpenFinding::name, OpenFinding::status));
    }
}
