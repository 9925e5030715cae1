package dev.fallow.cloud.oci;

import static dev.fallow.testing.OciRig.FLEX;
import static dev.fallow.testing.OciRig.FORBIDDEN;
import static dev.fallow.testing.OciRig.policy;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import dev.fallow.demo.sandbox.Reply;
import dev.fallow.demo.sandbox.oci.OciCompartment;
import dev.fallow.demo.sandbox.oci.OciObject;
import dev.fallow.model.Truth;
import dev.fallow.model.finding.Phase;
import dev.fallow.model.finding.Status;
import dev.fallow.testing.OciRig;
import dev.fallow.testing.Outcome;
import dev.fallow.testing.Rig;
import dev.fallow.testing.TestKinds;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OciOrphansTest {
    private static final String DELETE =
            policy("oci.volume, oci.public-ip, oci.load-balancer", "orphaned: {for: 0s}", "delete");

    @AutoClose
    private final OciRig tenancy = new OciRig();

    private final Rig rig = tenancy.rig;
    private final OciCompartment lab = tenancy.lab;

    private void queue() {
        rig.policies(DELETE);
        rig.restart();
        rig.observe();
        rig.findings().stream()
                .filter(finding -> finding.stage() == Phase.APPROVAL)
                .forEach(finding -> rig.fallow("approve", finding.id()).done());
        rig.runUntilQueued();
    }

    private void carryOut() {
        rig.act();
        tenancy.finish();
    }

    @Test
    void attachmentsAreJoinedAcrossCompartmentsAndAFailedListMeansUnknown() {
        OciCompartment other = tenancy.oci.compartment("other");
        OciObject instance = other.instance("vm", FLEX).becomes("STOPPED");
        other.attach(lab.volume("data", 50), instance);
        other.attach(lab.bootVolume("boot", 50), instance);
        other.attach(lab.volume("leaving", 50), instance).becomes("DETACHING");
        other.attach(lab.volume("left", 50), instance).becomes("DETACHED");
        assertThat(rig.scan(DELETE).statuses()).isEqualTo(Map.of("left", "due"));

        rig.traffic()
                .always(
                        "Attachments",
                        (request, service) -> request.parameter("compartmentId")
                                        .equals(other.itself().id())
                                ? FORBIDDEN
                                : service.get());
        Outcome scan = rig.scan(DELETE);
        assertThat(scan.statuses().values()).hasSize(4).containsOnly("unknown");
        assertThat(scan.exit()).isOne();
        assertThat(scan.err()).contains("volume attachments of compartment other");
    }

    @Test
    void anOldAttachmentDoesNotSayHowLongAVolumeHasBeenDetached() {
        lab.attach(lab.volume("just-detached", 50), lab.instance("vm", FLEX))
                .set("/timeCreated", "2020-01-01T00:00:00Z")
                .becomes("DETACHED");
        assertThat(rig.scan(OciRig.policy(
                                "oci.volume", "orphaned: {for: 0s}, expr: resource.unchangedDays > 30", "delete"))
                        .statuses())
                .isEqualTo(Map.of("just-detached", "unknown"));
    }

    @Test
    void whatOnlyLooksUnusedIsLeftAndWhatIsFreeSavesNothing() {
        lab.volume("grouped", 50).set("/volumeGroupId", "ocid1.volumegroup.oc1..one");
        lab.volume("clone", 50)
                .set("/isHydrated", false)
                .set("/sourceDetails/id", lab.volume("cloned", 50).id());
        lab.volume("csi-0a1b", 50);
        lab.loadBalancer("guarded").set("/isDeleteProtectionEnabled", true);
        lab.loadBalancer("redirector").set("/ruleSets/https/items", List.of(Map.of("action", "REDIRECT")));
        lab.pool("pool", FLEX, 0)
                .set(
                        "/loadBalancers",
                        List.of(Map.of(
                                "loadBalancerId", lab.loadBalancer("pooled").id())));
        lab.networkLoadBalancer("shop/web/0a1b2c3d-0000-4000-8000-0a1b2c3d4e5f");
        lab.networkLoadBalancer("network");
        lab.publicIp("address");
        lab.loadBalancer("empty");
        Outcome scan = rig.scan(DELETE);

        assertThat(scan.statuses())
                .isEqualTo(Map.of(
                        "clone",
                        "held",
                        "csi-0a1b",
                        "held",
                        "guarded",
                        "held",
                        "shop/web/0a1b2c3d-0000-4000-8000-0a1b2c3d4e5f",
                        "held",
                        "network",
                        "due",
                        "address",
                        "due",
                        "empty",
                        "due"));
        assertThat(scan.json().path("findings").findValues("monthlySaving"))
                .filteredOn(JsonNode::isObject)
                .extracting(saving -> saving.path("amount").asDouble())
                .containsExactly(15.55, 0.0, 0.0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aVolumeGoesOnlyAfterOneFullBackupFromWhichUndoBringsItBack(boolean boot) {
        OciObject volume = (boot ? lab.bootVolume("old", 200) : lab.volume("old", 200)).tag("team", "vision");
        String collection = boot ? "bootVolume" : "volume";
        rig.traffic()
                .times(
                        1,
                        "^POST .*Backups",
                        (request, service) -> service.get().status() == 200 ? Reply.NONE : FORBIDDEN);
        queue();
        carryOut();
        OciObject backup = Iterables.getOnlyElement(tenancy.oci.all(collection + "Backups"));
        assertThat(backup.text("/type")).isEqualTo("FULL");
        assertThat(volume.state()).isEqualTo("TERMINATED");

        rig.policies(DELETE.replace("for: 0s", "for: 7d"));
        rig.fallow("undo", volume.id()).done();
        tenancy.finish();
        OciObject again = Iterables.getLast(tenancy.oci.all(collection + "s"));
        assertThat(again.text("/sourceDetails/id")).isEqualTo(backup.id());
        assertThat(again.at("/freeformTags")).isEqualTo(volume.at("/freeformTags"));
        assertThat(tenancy.actions(volume)).endsWith("action.undone", "action.started", "action.succeeded");
    }

    @Test
    void aFaultyBackupKeepsTheVolume() {
        OciObject volume = lab.volume("old", 50);
        rig.traffic()
                .always(
                        "^GET .*Backups",
                        (request, service) ->
                                new Reply(200, Map.of(), service.get().body().replace("AVAILABLE", "FAULTY")));
        queue();
        rig.act();
        rig.run(Duration.ofMinutes(12));

        assertThat(tenancy.actions(volume)).containsExactly("action.started", "action.failed");
        assertThat(tenancy.changes()).containsExactly("POST /volumeBackups");
    }

    @Test
    void aListThatLagsIsOverruledByTheDirectRead() {
        OciObject address = lab.publicIp("address");
        JsonNode stale = address.at("");
        queue();
        rig.traffic()
                .always(
                        "/publicIps$",
                        (request, service) -> Reply.ok(
                                request.parameter("compartmentId")
                                                .equals(lab.itself().id())
                                        ? List.of(stale)
                                        : List.of()));
        address.tag("fallow-keep", "true");
        carryOut();

        assertThat(tenancy.changes()).isEmpty();
        assertThat(tenancy.finding(address).status()).isEqualTo(Status.HELD);
    }

    @Test
    void anAddressAssignedAfterTheFreshCheckIsSavedByItsEtag() {
        OciObject address = lab.publicIp("address");
        rig.traffic().always("^DELETE", (request, service) -> {
            address.set("/assignedEntityId", "ocid1.privateip.oc1..one").becomes("ASSIGNED");
            return service.get();
        });
        queue();
        carryOut();

        assertThat(address.state()).isEqualTo("ASSIGNED");
        assertThat(rig.audit("action.failed").get(0).reason()).contains("NoEtagMatch");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/publicIps/", "/publicIps"})
    void a404IsNoProofOfDeletion(String refused) {
        OciObject address = lab.publicIp("address");
        queue();
        rig.traffic().times(1, "^DELETE", (request, service) -> {
            rig.traffic().always(refused, (later, ignored) -> FORBIDDEN);
            return Reply.empty(204);
        });
        carryOut();

        assertThat(tenancy.actions(address)).containsExactly("action.started");
    }

    @Test
    void aBootVolumeThatIsAttachedAsADataVolumeIsInUse() {
        OciObject boot = lab.bootVolume("rescued", 50);
        lab.attach(lab.volume("other", 50), lab.instance("vm", OciRig.FLEX)).set("/volumeId", boot.id());
        assertThat(tenancy.read(TestKinds.OCI_VOLUME, boot).usage().orphaned()).isEqualTo(Truth.FALSE);
    }
}
