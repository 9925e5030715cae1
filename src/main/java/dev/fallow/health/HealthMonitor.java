package dev.fallow.health;

import com.google.common.base.Strings;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import dev.fallow.audit.AuditEntry;
import dev.fallow.audit.AuditEvent;
import dev.fallow.engine.ActiveConfiguration;
import dev.fallow.engine.Installation;
import dev.fallow.engine.NoticeQueue;
import dev.fallow.engine.Transaction;
import dev.fallow.model.Times;
import dev.fallow.model.finding.Address;
import dev.fallow.model.finding.Mode;
import dev.fallow.model.finding.Notice;
import dev.fallow.model.finding.NoticeCard;
import dev.fallow.rules.AccountSettings;
import dev.fallow.store.Tables;
import dev.fallow.store.table.KeyValueTable;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Tells the operators of each of Fallow's own problems once, with its fix, and again when it has cleared. */
public final class HealthMonitor {
    private static final Logger LOG = System.getLogger(HealthMonitor.class.getName());
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(20);

    /** The least time between two alerts about a problem that spreads to more resources. */
    private static final Duration BETWEEN_ALERTS = Duration.ofHours(1);

    /** The stages that find these tell people themselves. */
    private static final Set<Problem.Type> TOLD_ELSEWHERE =
            Set.of(Problem.Type.POLICIES_REJECTED, Problem.Type.PROTECTIONS_UNMATCHED);

    /** Far fewer than a notice gets before it is given up. */
    private static final int TRIES_BEFORE_RENEWAL = 100;

    private final Installation installation;
    private final List<Address> fallbacks;
    private final InstantSource wall;
    private Instant lookedAt = Instant.MIN;

    /** @param fallbacks each channel's default address */
    public HealthMonitor(Installation installation, List<Address> fallbacks, InstantSource wall) {
        this.installation = installation;
        this.fallbacks = fallbacks;
        this.wall = wall;
    }

    /** True only if the monitor has just looked, and has no failure on record. */
    public static boolean isAllWell(Tables tables, Instant wallTime) {
        return Episode.lastLook(tables)
                        .get(Tables.ONLY)
                        .filter(at -> Times.isWithin(Duration.ofMinutes(1), at, wallTime))
                        .isPresent()
                && Episode.table(tables).all().stream()
                        .noneMatch(episode -> episode.alert() != null
                                && episode.problem().type().isFailure());
    }

    public void step() {
        Instant wallTime = wall.instant();
        if (Times.isWithin(BETWEEN_LOOKS, lookedAt, wallTime)) {
            return;
        }
        List<Sighting> found = installation.store().read(tables -> {
            HealthChecks checks = new HealthChecks(tables, installation.config(), installation.now(), wallTime);
            return Stream.concat(checks.immediate().stream(), checks.passing().stream())
                    .toList();
        });
        installation.update(tx -> {
            KeyValueTable<Episode> episodes = Episode.table(tx.tables());
            Set<String> present = found.stream().map(one -> one.problem().key()).collect(Collectors.toSet());
            for (Episode episode : episodes.all()) {
                if (!present.contains(episode.problem().key()) && !awaitsAPass(tx, episode.problem())) {
                    clear(tx, episode);
                }
            }
            found.forEach(sighting -> note(tx, sighting, wallTime));
            Episode.lastLook(tx.tables()).put(Tables.ONLY, wallTime);
        });
        lookedAt = wallTime;
    }

    /** A restart forgets the last pass, which does not show that the account can be read. */
    private static boolean awaitsAPass(Transaction tx, Problem problem) {
        return (problem.type() == Problem.Type.ACCOUNT_UNREADABLE || problem.type() == Problem.Type.PASS_STALLED)
                && tx.tables()
                        .passes()
                        .get(problem.subject())
                        .filter(pass -> pass.finishedAt() == null)
                        .isPresent();
    }

    private void note(Transaction tx, Sighting sighting, Instant wallTime) {
        Problem problem = sighting.problem();
        Optional<Episode> known = Episode.table(tx.tables()).get(problem.key());
        Instant firstSeen = known.map(Episode::firstSeen).orElse(wallTime);
        Episode.Alert alert = known.map(Episode::alert).orElse(null);
        boolean due = alert == null
                ? sighting.alerts() && !Times.isWithin(HealthChecks.patience(problem.type()), firstSeen, wallTime)
                : problem.type() != Problem.Type.NOTICES_STUCK
                        && !alert.members().containsAll(sighting.members())
                        && !Times.isWithin(BETWEEN_ALERTS, alert.at(), wallTime);
        if (due) {
            alert = new Episode.Alert(tx.ids().next(), wallTime, sighting.members());
            raise(tx, problem, alert);
        } else if (alert != null && problem.type() == Problem.Type.NOTICES_STUCK) {
            keepTrying(tx, alert, wallTime);
            alert = extend(
                    tx,
                    problem,
                    alert,
                    Sets.difference(sighting.members(), known.orElseThrow().members()));
        }
        Episode episode = new Episode(problem, sighting.members(), firstSeen, alert);
        if (!known.equals(Optional.of(episode))) {
            Episode.table(tx.tables()).put(problem.key(), episode);
        }
    }

    /**
     * Other notices are given up or withdrawn, which does not show that delivery works. The alert goes to each failing
     * address and is never given up, so the problem lasts until it arrives there or that address is no longer in use.
     */
    private void keepTrying(Transaction tx, Episode.Alert alert, Instant wallTime) {
        tx.tables().notices().of(alert.token()).stream()
                .filter(notice -> notice.tries() > TRIES_BEFORE_RENEWAL)
                .forEach(notice -> {
                    if (notice.channel() == null || addressesInUse(tx.config()).anyMatch(notice.channel()::equals)) {
                        tx.tables().notices().putOff(notice.withTries(TRIES_BEFORE_RENEWAL / 2), wallTime);
                    }
                });
    }

    /** An address that begins to fail while the alert stands must get it too, or the problem could clear while that one still fails. */
    private static Episode.Alert extend(
            Transaction tx, Problem problem, Episode.Alert alert, Set<String> newlyFailing) {
        List<Notice> waiting = tx.tables().notices().of(alert.token());
        newlyFailing.stream()
                .sorted()
                .map(Address::parse)
                .filter(tx.config().accountSettings()::reaches)
                .filter(address -> waiting.stream().noneMatch(notice -> address.equals(notice.channel())))
                .forEach(address -> new NoticeQueue(tx).copy(alertCard(problem, alert), address));
        return new Episode.Alert(alert.token(), alert.at(), Set.copyOf(Sets.union(alert.members(), newlyFailing)));
    }

    private Stream<Address> addressesInUse(ActiveConfiguration config) {
        AccountSettings settings = config.accountSettings();
        return Streams.concat(
                        fallbacks.stream(),
                        settings.copyTo().stream(),
                        settings.operators().stream().map(Address::parse),
                        settings.accounts().keySet().stream().flatMap(account -> settings.channelOf(account).stream()),
                        config.policies().policies().stream()
                                .flatMap(policy ->
                                        Stream.ofNullable(policy.audience().channel())))
                .filter(settings::reaches);
    }

    private void raise(Transaction tx, Problem problem, Episode.Alert alert) {
        tx.log(entry(AuditEvent.HEALTH_FAILED, problem.summary(), problem)
                .with("details", problem.details())
                .with("fix", problem.fix()));
        if (!TOLD_ELSEWHERE.contains(problem.type())) {
            LOG.log(Level.WARNING, problem::summary);
            tell(tx, problem, alert, alertCard(problem, alert));
        }
    }

    private static NoticeCard alertCard(Problem problem, Episode.Alert alert) {
        return news(
                alert.token(),
                problem.summary(),
                Stream.concat(
                                problem.details().stream(),
                                Stream.of(
                                        "To fix it: " + StringUtils.uncapitalize(problem.fix()),
                                        "Fallow will say when this has cleared."))
                        .toList());
    }

    private static NoticeCard news(String token, String headline, List<String> lines) {
        return new NoticeCard(token, NoticeCard.Type.NEWS, null, null, headline, lines);
    }

    private void clear(Transaction tx, Episode episode) {
        Problem problem = episode.problem();
        Episode.table(tx.tables()).remove(problem.key());
        Episode.Alert alert = episode.alert();
        if (alert != null) {
            // An alert that arrived after its all-clear would be taken for a new one.
            tx.tables().notices().withdraw(alert.token());
            tx.log(entry(AuditEvent.HEALTH_CLEARED, problem.cleared(), problem));
            tell(
                    tx,
                    problem,
                    alert,
                    news(
                            tx.ids().next(),
                            problem.cleared(),
                            List.of("The problem was: " + StringUtils.uncapitalize(problem.summary()) + ".")));
        }
    }

    private static AuditEntry entry(AuditEvent event, String reason, Problem problem) {
        return AuditEntry.of(event, reason)
                .with("problem", problem.type())
                .with("subject", Strings.emptyToNull(problem.subject()));
    }

    private void tell(Transaction tx, Problem problem, Episode.Alert alert, NoticeCard card) {
        AccountSettings settings = tx.config().accountSettings();
        List<Address> channels = new ArrayList<>(channels(tx.config()));
        boolean everyWay = problem.type() == Problem.Type.NOTICES_STUCK;
        boolean byMail = everyWay && settings.channels().contains(Address.MAIL);
        if (everyWay) {
            // The usual way may be the one that is failing.
            channels.addAll(fallbacks);
            alert.members().stream().sorted().map(Address::parse).forEach(channels::add);
            settings.operators().stream()
                    .filter(any -> byMail)
                    .map(Address::parse)
                    .forEach(channels::add);
        }
        NoticeQueue queue = new NoticeQueue(tx);
        queue.alert(card, channels, null);
        if (!byMail && settings.canTell()) {
            settings.operators().forEach(operator -> queue.sendTo(card, operator, "an operator"));
        }
    }

    /** A configuration need not have a default channel or operators, and somebody must still hear. */
    private static List<Address> channels(ActiveConfiguration config) {
        AccountSettings settings = config.accountSettings();
        Optional<Address> usual = settings.channelOf(null);
        if (usual.isPresent()) {
            return List.of(usual.get());
        }

        List<Address> ofAccounts = settings.accounts().keySet().stream()
                .sorted()
                .flatMap(account -> settings.channelOf(account).stream())
                .toList();
        boolean reachesOperators = !settings.operators().isEmpty()
                && !Collections.disjoint(settings.channels(), Set.of(Address.SLACK, Address.MAIL));
        return !ofAccounts.isEmpty() || reachesOperators
                ? ofAccounts
                : config.policies().policies().stream()
                        .filter(policy -> policy.mode() != Mode.OBSERVE)
                        .flatMap(policy -> Stream.ofNullable(policy.audience().channel()))
                        .toList();
    }
}
