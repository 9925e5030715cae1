package dev.fallow.engine;

import static java.util.Objects.requireNonNull;

import dev.fallow.model.booking.Booking;
import dev.fallow.model.finding.Finding;
import dev.fallow.model.finding.Intent;
import dev.fallow.model.finding.NoticeCard;
import dev.fallow.model.finding.NoticeTerms;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.finding.ReasonCode;
import dev.fallow.model.finding.Status;
import dev.fallow.model.finding.Verdict;
import dev.fallow.model.money.Money;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Kind;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.policy.Policy;
import dev.fallow.policy.Schedule;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The wording of notices about actions. A notice says what happens and when, then why, and last what is kept and lost.
 * It is all plain text, because users choose the names and tags in it.
 */
public final class NoticeText {
    private static final Pattern NEEDS_NO_QUOTES = Pattern.compile("\\w[\\w./:-]*");

    private NoticeText() {}

    public static String name(ResourceRef subject) {
        return subject.kind().noun() + " " + subject.name();
    }

    /** A command that is safe to paste into a shell. A name with unusual characters gives way to the id. */
    public static String command(String verb, ResourceRef subject) {
        return "fallow " + verb + " "
                + Stream.of(subject.name(), subject.id())
                        .filter(NEEDS_NO_QUOTES.asMatchPredicate())
                        .findFirst()
                        .orElseGet(() -> "'" + subject.id().replace("'", "'\\''") + "'");
    }

    /** How to take back an action that is reversible. */
    public static String wayBack(Action action, ResourceRef subject) {
        return action == Action.STOP
                ? "To start it now: " + command("start", subject)
                : (action == Action.DELETE ? "To recreate it: " : "To take that back: ") + command("undo", subject);
    }

    /** How the two ways of getting a stopped machine back differ. */
    public static Reason startOrUndo(String policy) {
        return Reason.phrase(
                "If you start it again, Fallow leaves it running for at least ",
                Booking.USUAL_LENGTH,
                ". If you undo the stop, it starts and policy " + policy + " leaves it alone for ",
                Reversals.SNOOZE,
                ".");
    }

    /** What the undo of any action but a stop does. */
    public static Reason undoing(Action action, String policy) {
        return Reason.phrase(
                "If you undo this, Fallow " + (action == Action.DELETE ? "recreates it" : "changes it back")
                        + ", and policy " + policy + " leaves it alone for ",
                Reversals.SNOOZE,
                ".");
    }

    /** What follows a restore that has failed. */
    public static Reason stillTrying(Intent restore) {
        return Reason.valueOf("Fallow will keep trying, and say when it has worked."
                + (restore.action() == Action.START
                        ? " To try again now: " + command("start", restore.subject())
                        : ""));
    }

    /** Empty for an action that is not meant to save anything by itself. */
    public static String saving(Action action, @Nullable Money saving) {
        if (!action.saves()) {
            return "";
        }
        return saving == null
                ? "No price is known, so the saving is not known."
                : "That saves about " + saving + " a month " + saving.basis().say() + ".";
    }

    /** Why a finding that was cleared for action no longer is. */
    public static String whyNotActing(Finding finding) {
        return reasonNotActing(finding).toString();
    }

    public static Reason reasonNotActing(Finding finding) {
        Verdict verdict = finding.verdict();
        if (verdict.overruledBy() != null) {
            return ReasonCode.OVERRULED.of(verdict.overruledBy());
        }
        return verdict.status() == Status.DUE
                ? Reason.valueOf("The terms changed since people were told")
                : verdict.summary();
    }

    /** Its headline lacks the time, which is known only when the notice is delivered. */
    static NoticeCard announcement(String token, NoticeCard.Type type, Finding finding, Policy policy) {
        NoticeTerms terms = requireNonNull(finding.consent()).terms();
        ResourceRef subject = finding.subject();
        List<Reason> lines = new ArrayList<>(List.of(
                grounds(finding.verdict(), terms.acts(), finding.verdict().monthlySaving())));
        if (terms.acts()) {
            comeback(finding.verdict(), subject).ifPresent(lines::add);
        } else if (terms.action() != Action.REPORT) {
            lines.add(Reason.valueOf("This is only a suggestion. Fallow will not change it."));
        }
        Optional.ofNullable(policy.audience().message()).map(Reason::valueOf).ifPresent(lines::add);
        return new NoticeCard(
                token,
                type,
                finding.id(),
                subject,
                Reason.valueOf(
                        (type == NoticeCard.Type.REMINDER ? "Reminder: " : "") + subject.name() + " " + outlook(terms)),
                lines,
                terms.acts() ? stakes(terms.action(), subject, terms.losses()) : null,
                policy.name(),
                null,
                null);
    }

    /** @param saving what it saves in a month, which is less than planned if only some members were removed */
    public static NoticeCard succeeded(String token, Intent intent, Instant at, @Nullable Money saving) {
        Verdict verdict = intent.verdict();
        ResourceRef subject = intent.subject();
        Reason headline =
                Reason.phrase(subject.name() + " was " + intent.action().done() + " on ", at);
        if (intent.action().restores()) {
            return NoticeCard.news(token, subject, headline, List.of(Reason.phrase(verdict.summary(), ".")));
        }
        List<Reason> lines = new ArrayList<>(List.of(grounds(verdict, true, saving)));
        comeback(verdict, subject).ifPresent(lines::add);
        return new NoticeCard(
                token,
                NoticeCard.Type.SEQUEL,
                intent.finding(),
                subject,
                headline,
                lines,
                Stream.concat(
                                copiesKept(intent),
                                stakes(intent.action(), subject, verdict.plan().losses()).stream())
                        .toList(),
                intent.policy(),
                null,
                null);
    }

    /** What the cloud or Fallow gave as the cause, and then what follows. */
    public static NoticeCard fellShort(String token, Intent ended, List<Reason> next) {
        String name = ended.subject().name();
        String done = ended.action().done();
        return new NoticeCard(
                token,
                NoticeCard.Type.NEWS,
                null,
                ended.subject(),
                Reason.valueOf(
                        ended.state() == Intent.State.UNCERTAIN
                                ? "Please check whether " + name + " was " + done
                                : name + " could not be " + done),
                Stream.concat(Stream.of(Reason.valueOf(ended.note().replaceFirst("\\.?$", "."))), next.stream())
                        .toList(),
                copiesKept(ended).toList(),
                ended.policy(),
                null,
                null);
    }

    static NoticeCard calledOff(String token, Finding finding, Action action, Reason why) {
        return new NoticeCard(
                token,
                NoticeCard.Type.SEQUEL,
                finding.id(),
                finding.subject(),
                Reason.valueOf(finding.subject().name() + " will not be " + action.done() + " after all"),
                List.of(Reason.phrase(why, " (policy " + finding.policy() + ").")),
                null,
                finding.policy(),
                null,
                null);
    }

    private static Reason grounds(Verdict verdict, boolean acts, @Nullable Money saving) {
        String saves = saving != null && saving.amount().signum() == 0 ? "" : saving(verdict.action(), saving);
        String verb = verdict.action() == Action.REPORT ? "reports" : acts ? "asks for" : "suggests";
        return Reason.phrase(
                verdict.summary(),
                ". Policy " + verdict.policy() + " " + verb + " this."
                        + (saves.isEmpty()
                                ? ""
                                : " " + (acts ? saves : saves.replace("That saves", "That would save"))));
    }

    private static Optional<Reason> comeback(Verdict verdict, ResourceRef subject) {
        boolean stop = verdict.action() == Action.STOP;
        // Where the cloud limits the length of a stop, the verdict already says when it ends.
        boolean staysOff = stop && subject.kind().longestStop().isEmpty();
        String back = (stop ? "Fallow starts it again" : "Fallow changes it back")
                + (Boolean.TRUE.equals(verdict.plan().restoresEarly())
                        ? " in time for its environment to be ready on "
                        : " on ");
        return Optional.ofNullable(verdict.plan().restoreAt())
                .filter(at -> at.isBefore(Schedule.ALWAYS.until()))
                .map(at -> Reason.phrase(back, at, "."))
                .or(() -> Optional.of(Reason.valueOf("It stays off until someone starts it."))
                        .filter(any -> staysOff));
    }

    private static Stream<String> copiesKept(Intent intent) {
        return Stream.ofNullable(intent.work())
                .filter(any -> intent.action() == Action.DELETE)
                .flatMap(work -> work.confirmedSteps().stream())
                .filter(step -> !step.target().equals(intent.subject().id()))
                .map(step -> "Its " + step.name() + " is kept: " + step.target());
    }

    private static List<String> stakes(Action action, ResourceRef subject, List<String> losses) {
        String lost = losses.stream().map(StringUtils::uncapitalize).collect(Collectors.joining("; "));
        if (action == Action.STOP) {
            return List.of("Its stored data and its settings are kept."
                    + (losses.isEmpty() ? "" : " A stop clears " + lost + "."));
        }
        if (action == Action.RESIZE) {
            return List.of("Its stored data is kept, and the resize can be undone."
                    + (losses.isEmpty() ? "" : " A resize clears " + lost + "."));
        }
        List<String> stakes = new ArrayList<>();
        if (action == Action.DELETE) {
            stakes.add(
                    subject.kind().is(Kind.Trait.RECREATABLE)
                            ? "Fallow keeps its definition, and can recreate it."
                            : "Fallow cannot bring it back.");
        }
        if (!losses.isEmpty()) {
            stakes.add("Lost for good: " + lost + ".");
        }
        return stakes.isEmpty() ? List.of() : List.of(String.join(" ", stakes));
    }

    private static String outlook(NoticeTerms terms) {
        if (terms.action() == Action.REPORT) {
            return "needs attention";
        }
        return (terms.acts() ? "will be " : "could be ") + terms.action().done() + terms.values();
    }
}
