package dev.fallow.notify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.fallow.engine.ActiveConfiguration;
import dev.fallow.engine.NoticeText;
import dev.fallow.engine.ReaderZone;
import dev.fallow.engine.wake.BookingStore;
import dev.fallow.model.Span;
import dev.fallow.model.Times;
import dev.fallow.model.booking.Booking;
import dev.fallow.model.finding.Consent;
import dev.fallow.model.finding.Finding;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.NoticeCard;
import dev.fallow.model.finding.NoticeTerms;
import dev.fallow.model.finding.Pause;
import dev.fallow.model.finding.PendingRestore;
import dev.fallow.model.finding.Phase;
import dev.fallow.model.finding.PostedMessage;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.finding.Sentences;
import dev.fallow.model.finding.Status;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.OwnerHint;
import dev.fallow.model.resource.Protection;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.model.telemetry.TrackedResource;
import dev.fallow.rules.FindingLifecycle;
import dev.fallow.store.Tables;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Words cards for a reader. It works from the store each time, so that a message and its buttons always match the
 * finding.
 */
public final class NoticeViews {
    /** How many of a resource's latest actions are searched for the one that a card announced. */
    private static final int ACTIONS_SEARCHED = 20;

    private final Tables tables;
    private final ActiveConfiguration config;
    private final NoticeCard card;
    private final @Nullable OwnerHint owner;
    private final ZoneId zone;

    /** @param reader null for a shared channel, and for e-mail */
    public NoticeViews(
            Tables tables, ActiveConfiguration config, PostedMessage.Item item, PostedMessage.@Nullable Person reader) {
        this.tables = tables;
        this.config = config;
        card = item.card();
        owner = item.owner();
        zone = reader != null
                ? reader.zone()
                : ReaderZone.of(
                        config.policies(),
                        Optional.ofNullable(card.subject())
                                .flatMap(subject -> tables.resources().get(subject.key()))
                                .map(TrackedResource::resource)
                                .orElse(null),
                        card.policy());
    }

    ZoneId zone() {
        return zone;
    }

    /** For a message that has already been sent. */
    public NoticeView current() {
        return onDelivery(consent -> consent, true);
    }

    /**
     * @param delivering applies the delivery that this message is about to make
     * @param confirmed whether the channel will confirm that delivery
     */
    NoticeView onDelivery(UnaryOperator<Consent> delivering, boolean confirmed) {
        ResourceRef subject = card.subject();
        String id = card.finding();
        NoticeCard.BookingEnd end = card.bookingEnd();
        if (end != null) {
            return warning(end);
        }
        if (id == null || subject == null) {
            return view(card, List.of(), List.of(), true);
        }
        List<Intent> actions = tables.intents().startedOn(subject.key(), ACTIONS_SEARCHED).stream()
                .filter(intent -> intent.state() != Intent.State.CANCELLED)
                .toList();
        Optional<Finding> open = tables.findings().get(id);
        Consent consent = open.map(Finding::consent)
                .filter(terms -> card.token().equals(terms.notice()))
                .orElse(null);
        Optional<Intent> action =
                actions.stream().filter(intent -> intent.finding().equals(id)).findFirst();
        // Grace starts when the notice is sent, so an action left over from before it must not replace its text.
        if (consent != null
                && (consent.delivery() == null
                        || action.filter(intent -> intent.endedAt() == null).isEmpty())) {
            return announcing(open.orElseThrow(), delivering.apply(consent), confirmed);
        }
        if (action.isPresent()
                && (card.type() != NoticeCard.Type.SEQUEL || action.get().state() == Intent.State.SUCCEEDED)) {
            return following(action.get(), actions.subList(0, actions.indexOf(action.get())), open.isEmpty());
        }
        if (card.type() == NoticeCard.Type.SEQUEL) {
            return view(card, List.of(), List.of(), true);
        }
        Reason why = open.map(NoticeText::reasonNotActing)
                .or(() -> tables.findings().outcome(id).map(outcome -> Reason.valueOf(Times.reword(outcome, zone))))
                .orElse(Reason.valueOf("Its finding has ended"));
        return view(
                instead(
                        Reason.valueOf("This notice about " + subject.name() + " no longer applies"),
                        Reason.phrase(why, ".")),
                List.of(),
                List.of(),
                open.isEmpty());
    }

    private NoticeView warning(NoticeCard.BookingEnd end) {
        Optional<Instant> until = new BookingStore(tables)
                .live().stream()
                        .filter(part -> part.id().equals(end.id()))
                        .map(Booking::span)
                        .map(Span::until)
                        .findFirst();
        if (until.equals(Optional.of(end.at()))) {
            return view(card, List.of(Button.EXTEND), List.of(), false);
        }
        String booking = "The booking of " + end.target();
        return view(
                until.map(later -> instead(
                                Reason.valueOf(booking + " was extended"),
                                Reason.phrase("Its end was moved to ", later, ".")))
                        .orElseGet(() -> instead(
                                Reason.valueOf(booking + " has ended"), Reason.valueOf("Its policies apply again."))),
                List.of(),
                List.of(),
                true);
    }

    private NoticeView announcing(Finding finding, Consent consent, boolean confirmed) {
        NoticeTerms terms = consent.terms();
        ResourceRef subject = finding.subject();
        List<Reason> lines = new ArrayList<>(card.lines());
        List<Button> buttons =
                new ArrayList<>(terms.action() == Action.REPORT ? List.of() : List.of(Button.KEEP, Button.SNOOZE));
        List<String> commands = new ArrayList<>();
        if (terms.acts()) {
            Duration snooze = config.policies()
                    .named(finding.policy())
                    .map(FindingLifecycle::usualSnooze)
                    .orElse(Duration.ofDays(1));
            commands.add("To put it off: fallow snooze " + finding.id() + " --for " + Times.spell(snooze));
            commands.add("To keep it for good: give it the tag " + Protection.KEEP_TAG + ".");
        }
        // The owner may yet be reached in another way, and this message cannot then be corrected.
        boolean mayNotNeedApproval = !confirmed && terms.approvalReasons().isEmpty() && consent.failures() == 0;
        if (consent.needsApproval()) {
            String said = Reason.all(card.lines()).toString();
            String why = mayNotNeedApproval
                    ? "Fallow cannot tell who reads this channel. Unless the notice reaches an owner in another way, someone must approve first"
                    : consent.failures() > 0
                            ? "The last try failed"
                            : consent.approvalReasons().stream()
                                    .filter(reason -> !said.contains(reason))
                                    .collect(Collectors.joining(". "));
            if (!why.isEmpty()) {
                lines.add(Reason.valueOf(why + "."));
            }
            buttons.addAll(List.of(Button.APPROVE, Button.REJECT));
            commands.add("To approve it: fallow approve " + finding.id());
        } else if (consent.approval() != null) {
            lines.add(Reason.valueOf("Approved by " + consent.approval().by() + "."));
        }
        boolean inGrace = finding.phase() == Phase.NOTIFYING || finding.phase() == Phase.GRACE;
        if (terms.acts() && inGrace && finding.verdict().status() == Status.DUE && !consent.needsApproval()) {
            buttons.add(Button.NOW);
        }
        if (terms.acts() && terms.action() == Action.STOP) {
            // A scheduled stop gets no second message, so this one must say how to get the machine back.
            commands.add("To start it after the stop: " + NoticeText.command("start", subject));
        }
        // An approval can come long after the grace period has ended.
        boolean awaitsApproval = consent.needsApproval() && !mayNotNeedApproval;
        Reason headline = consent.graceEnds()
                .filter(any -> terms.acts() && !terms.grace().isZero())
                .map(ends -> Reason.phrase(
                        card.headline(),
                        awaitsApproval ? " on or after " : " on ",
                        Times.later(ends, terms.occasion())))
                .orElse(card.headline());
        return view(
                new NoticeCard(
                        card.token(),
                        card.type(),
                        card.finding(),
                        subject,
                        Reason.phrase(
                                headline,
                                awaitsApproval ? ", if someone approves" : "",
                                terms.acts() && tables.pauseOf(finding.policy()).isPresent()
                                        ? ", but not before the pause ends"
                                        : ""),
                        lines,
                        card.stakes(),
                        terms.acts() ? finding.policy() : null,
                        null,
                        null),
                buttons,
                commands,
                false);
    }

    /** @param later the actions that came after it, newest first */
    private NoticeView following(Intent action, List<Intent> later, boolean findingEnded) {
        ResourceRef subject = action.subject();
        Intent shown = Streams.findLast(Lists.reverse(later).stream()
                        .takeWhile(intent -> intent.action().restores()))
                .orElse(action);
        Instant endedAt = shown.endedAt();
        if (endedAt == null) {
            return view(
                    instead(
                            Reason.valueOf(subject.name() + " is being "
                                    + shown.action().done()),
                            Reason.phrase(shown.verdict().summary(), ".")),
                    List.of(),
                    List.of(),
                    false);
        }
        boolean latest = later.isEmpty() || later.get(0).equals(shown);
        Optional<PendingRestore> owed = tables.restores().get(subject.key()).filter(any -> latest);
        boolean settled = findingEnded && owed.isEmpty();
        if (shown.state() != Intent.State.SUCCEEDED) {
            List<Reason> next =
                    shown.action().restores() && owed.isPresent() ? List.of(NoticeText.stillTrying(shown)) : List.of();
            return view(NoticeText.fellShort(card.token(), shown, next), List.of(), List.of(), settled);
        }
        if (shown.action().restores()) {
            return view(
                    instead(
                            Reason.phrase(
                                    subject.name() + " was " + shown.action().done() + " on ", endedAt),
                            Reason.phrase(
                                    shown.verdict().summary(),
                                    ". It had been " + action.action().done() + " on ",
                                    requireNonNullElse(action.endedAt(), endedAt),
                                    " by policy " + action.policy() + ".")),
                    List.of(),
                    List.of(),
                    settled);
        }
        NoticeCard outcome = card.type() == NoticeCard.Type.SEQUEL
                ? card
                : NoticeText.succeeded(
                        card.token(), action, endedAt, action.verdict().monthlySaving());
        if (!latest
                || !action.isReversible()
                || action.reversedAt() != null
                || owed.filter(PendingRestore::isAskedFor).isPresent()) {
            return view(outcome, List.of(), List.of(), settled);
        }
        String wayBack = NoticeText.wayBack(action.action(), subject);
        return action.action() == Action.STOP
                ? view(
                        outcome.followedBy(NoticeText.startOrUndo(action.policy())),
                        List.of(Button.START, Button.UNDO),
                        List.of(wayBack, "To undo the stop: " + NoticeText.command("undo", subject)),
                        false)
                : view(
                        outcome.followedBy(NoticeText.undoing(action.action(), action.policy())),
                        List.of(Button.UNDO),
                        List.of(wayBack),
                        false);
    }

    private NoticeCard instead(Reason headline, Reason line) {
        return NoticeCard.news(card.token(), card.subject(), headline, List.of(line));
    }

    private NoticeView view(NoticeCard shown, List<Button> buttons, List<String> commands, boolean settled) {
        ResourceRef subject = card.subject();
        Stream<Reason> paused = Optional.ofNullable(shown.policy())
                .filter(any -> subject != null && (shown.type() != NoticeCard.Type.SEQUEL))
                .flatMap(tables::pauseOf)
                .map(NoticeViews::pauseNote)
                .stream();
        // A booking of several resources is sent under one of them, which must not pass for the whole.
        NoticeCard.BookingEnd booking = card.bookingEnd();
        Stream<String> identity = Stream.ofNullable(subject)
                .filter(about -> booking == null || booking.target().equalsIgnoreCase(about.name()))
                .flatMap(about -> Stream.of(
                        StringUtils.capitalize(about.kind().noun()) + " in "
                                + about.place().group() + "." + (owner == null ? "" : " Owner: " + owner.say()),
                        "Resource: " + about.id()));
        String console = config.accountSettings().consoleUrl();
        return new NoticeView(
                card.token(),
                oneLine(Sentences.of(shown.headline(), zone)) + ".",
                Stream.concat(paused, shown.lines().stream())
                        .map(line -> oneLine(Sentences.of(line, zone)))
                        .toList(),
                buttons,
                commands,
                Stream.concat(Stream.ofNullable(shown.stakes()).flatMap(List::stream), identity)
                        .map(NoticeViews::oneLine)
                        .toList(),
                console == null
                        ? null
                        : console
                                + requireNonNullElse(
                                        card.page(),
                                        subject == null
                                                ? "/"
                                                : "/resource?id=" + URLEncoder.encode(subject.id(), UTF_8)),
                owner,
                settled);
    }

    private static Reason pauseNote(Pause pause) {
        return Reason.phrase(
                (pause.policy().equals(Pause.EVERYTHING) ? "Fallow" : "Policy " + pause.policy())
                        + " has been paused since ",
                pause.at(),
                ". Until it is resumed, it stops, scales down and deletes nothing. Planned starts still happen.");
    }

    /** A line break in a name or a tag could otherwise pass for a line of Fallow's own. */
    private static String oneLine(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]+", " ").strip();
    }
}
