package dev.fallow.scenarios.estate;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.fallow.demo.sandbox.Workload;
import dev.fallow.testing.OciRig;
import dev.fallow.testing.Policies;
import dev.fallow.testing.Rig;
import java.time.Duration;
import java.time.ZoneOffset;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What someone who reads only the notices must be able to tell from them. */
class NewcomersReadingTest {
    @AutoClose
    private final Rig rig = new Rig();

    private String latest() {
        return rig.slack()
                .updated(Iterables.getLast(rig.slack().messages()))
                .sections()
                .get(0);
    }

    @Test
    void aDeletedDisksNoticeSaysHowToGetItBackAndForHowLongItsDataIsKept() {
        rig.group().disk("spare", "Premium_LRS", 128);
        rig.start(
                "  - {name: p, kinds: [azure.disk], scope: all, when: {orphaned: {for: 5m}}, action: delete, grace: 0s, mode: enforce, notify: {channel: \"#team\"}}\n");
        rig.run(Duration.ofMinutes(25));

        assertThat(latest())
                .startsWith("spare was deleted on ")
                .contains(
                        ". Policy p asks for this. That saves about",
                        "If you undo this, Fallow recreates it, and policy p leaves it alone for 7 days.",
                        "Lost for good: its data, but only once the snapshot that Fallow takes first is deleted. Fallow keeps that for 30 days.");
    }

    @Test
    void aServersNoticeSaysEachThingOnceAndDoesNotPromiseThatItStaysOff() {
        rig.group().data().postgres("db", "Standard_D4ds_v5");
        rig.start(OciRig.policy("azure.postgres-server", "idle: {for: 12h}", "stop")
                .replace("0s", "1h"));
        rig.run(Duration.ofMinutes(10));

        assertThat(latest())
                .startsWith("db will be stopped on or after ")
                .contains(", if someone approves.", "Azure starts it again after 7 days")
                .containsOnlyOnce("a person must approve this")
                .containsOnlyOnce(" kept")
                .doesNotContain("stays off");
    }

    @Test
    void aResizesNoticeSaysWhatIsKept() {
        rig.group()
                .vm("vm", "Standard_D8s_v5")
                .doing(Workload.steady(20, 2_000).until(rig.now().minus(Duration.ofHours(2)), Workload.IDLE));
        rig.start(
                "  - {name: p, kinds: [azure.vm], scope: all, when: {oversized: {over: 7d}}, action: resize, grace: 0s, mode: enforce}\n");
        rig.run(Duration.ofMinutes(30));

        assertThat(latest())
                .contains("Its stored data is kept, and the resize can be undone. A resize clears what is in memory")
                .doesNotContain("Lost for good");
    }

    @Test
    void aScheduledChangeSaysWhenAndHowItIsChangedBack() {
        rig.group().scaleSet("set", "Standard_D4s_v5", 3);
        rig.skip(Duration.ofHours(6));
        rig.start(
                "  - {name: p, kinds: [azure.scale-set], scope: all, when: {outside: office}, action: {scale: {to: 0, disposable: true}}, mode: enforce}\n",
                Policies.OFFICE);
        rig.runUntil("19:10");

        assertThat(latest())
                .contains("was scaled on", "Fallow changes it back on Tue", "If you undo this, Fallow changes it back");
    }

    @Test
    void aDailyStopUnderLearnedHoursIsOneMessage() {
        rig.group()
                .vm("nightly", "Standard_D4s_v5")
                .doing(Workload.IDLE.except(
                        slot -> slot.atOffset(ZoneOffset.UTC).getHour() == 2, Workload.BUSY));
        rig.start(
                "  - {name: p, kinds: [azure.vm], scope: all, when: {idle: {for: 2h}}, action: stop, restore: before-work, mode: enforce}\n");
        rig.run(Duration.ofMinutes(45));

        assertThat(rig.slack().messages()).hasSize(1);
        assertThat(latest()).startsWith("nightly was stopped on ").contains("If you start it again");
    }

    @Test
    void aNoticeClaimsNoSavingOfZero() {
        try (OciRig tenancy = new OciRig()) {
            tenancy.lab.publicIp("address");
            tenancy.rig.start(OciRig.policy("oci.public-ip", "orphaned: {for: 5m}", "delete")
                    .replace("0s", "1h"));
            tenancy.rig.run(Duration.ofMinutes(15));

            assertThat(tenancy.rig.slack().sections().get(0))
                    .contains("only tidies up. Policy p asks for this.")
                    .doesNotContain("saves");
        }
    }
}
