package dev.fallow.requests.booking;

import dev.fallow.engine.ActiveConfiguration;
import dev.fallow.engine.wake.EnvironmentMembers;
import dev.fallow.engine.wake.Sleeper;
import dev.fallow.model.BadInput;
import dev.fallow.model.Times;
import dev.fallow.model.Truth;
import dev.fallow.model.resource.Resource;
import dev.fallow.model.telemetry.TrackedResource;
import dev.fallow.policy.Environment;
import dev.fallow.policy.Glob;
import dev.fallow.policy.Scope;
import dev.fallow.policy.parse.yaml.Suggestions;
import dev.fallow.requests.Actor;
import dev.fallow.requests.ResourceLookup;
import dev.fallow.store.Tables;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a person names in a request: one resource, those that match a pattern, or an environment's members.
 *
 * @param single whether it is one resource by its name or id
 */
public record Target(String name, @Nullable Environment environment, boolean single, List<Resource> resources) {
    private static final int MOST_RESOURCES = 500;
    private static final int PAGE = 1_000;

    public static Target of(Resource resource) {
        return new Target(resource.name(), null, true, List.of(resource));
    }

    /**
     * An environment comes before a resource of the same name.
     *
     * @param theirs a pattern or an ambiguous name takes in only these
     */
    static Target find(
            Tables tables,
            ActiveConfiguration config,
            String typed,
            Actor actor,
            Predicate<Resource> theirs,
            Instant now) {
        Environment environment = config.policies().environments().get(typed);
        EnvironmentMembers all = environment == null ? null : EnvironmentMembers.of(tables, config, environment, now);
        List<Resource> members = all == null
                ? List.of()
                : all.confirmed().stream().map(Sleeper::resource).toList();
        if (environment != null && (actor.seesAll() || members.stream().anyMatch(theirs))) {
            if (members.isEmpty() && all != null && !all.unconfirmed().isEmpty()) {
                throw new BadInput("Fallow cannot tell which resources belong to environment " + environment.name()
                        + ", because the tags or subscriptions that its scope asks about cannot be read.");
            }
            if (members.isEmpty()) {
                throw new BadInput("Environment " + environment.name()
                        + " has no members. Its scope matches nothing that Fallow has seen and can stop or scale.");
            }
            return new Target(environment.name(), environment, false, members);
        }
        return typed.contains("*") ? matching(tables, typed, theirs) : named(tables, config, typed, actor, theirs);
    }

    private static Target matching(Tables tables, String pattern, Predicate<Resource> theirs) {
        Scope.Filter filter = new Scope.ByAttribute(Scope.Attribute.NAMES, List.of(new Glob(pattern)));
        List<Resource> found = living(Stream.iterate(
                                tables.resources().after("", PAGE),
                                page -> !page.isEmpty(),
                                page -> tables.resources()
                                        .after(
                                                page.get(page.size() - 1)
                                                        .resource()
                                                        .key(),
                                                PAGE))
                        .flatMap(List::stream))
                .filter(resource -> Environment.canSleep(resource.kind()) && filter.matches(resource) == Truth.TRUE)
                .filter(theirs)
                .limit(MOST_RESOURCES + 1)
                .toList();
        if (found.isEmpty()) {
            throw new BadInput(
                    "'" + pattern
                            + "' matches nothing that you may start or stop. A pattern is matched against NAME and GROUP/NAME.");
        }
        if (found.size() > MOST_RESOURCES) {
            throw new BadInput("'" + pattern + "' matches more than the limit of " + MOST_RESOURCES + " resources");
        }
        return new Target(pattern, null, false, found);
    }

    private static Target named(
            Tables tables, ActiveConfiguration config, String typed, Actor actor, Predicate<Resource> theirs) {
        // A machine's disk or address often has the same name as the machine.
        List<Resource> own = living(tables.resources().named(typed).stream())
                .filter(resource -> Environment.canSleep(resource.kind()))
                .filter(theirs)
                .toList();
        if (own.size() == 1) {
            return of(own.get(0));
        }
        TrackedResource tracked;
        try {
            tracked = ResourceLookup.resource(tables, typed, actor, theirs);
        } catch (BadInput unknown) {
            String near = Suggestions.nearest(
                    typed, List.copyOf(config.policies().environments().keySet()));
            throw near.isEmpty() || !actor.seesAll() || !own.isEmpty()
                    ? unknown
                    : new BadInput("No resource or environment is known as '" + typed + "'. " + near.strip());
        }
        if (tracked.goneAt() != null) {
            throw new BadInput(tracked.resource().name() + " has been gone since " + Times.say(tracked.goneAt()));
        }
        return of(tracked.resource());
    }

    private static Stream<Resource> living(Stream<TrackedResource> resources) {
        return resources.filter(tracked -> tracked.goneAt() == null).map(TrackedResource::resource);
    }
}
