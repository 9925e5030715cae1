package dev.fallow.plan;

import dev.fallow.model.finding.Verdict;
import dev.fallow.model.resource.Action;
import dev.fallow.model.resource.Resource;
import dev.fallow.policy.Policy;

/**
 * A resource on which a policy might act, but about which something that the decision needs is not known.
 *
 * @param destroys whether the action is a delete, or counts as one
 * @param widened whether an edit brought the resource within reach of an action that Fallow would take itself, or
 *     may have loosened the terms of one
 */
public record Undecided(
        String resource,
        String name,
        String group,
        String policy,
        Action action,
        boolean destroys,
        String reason,
        boolean widened) {
    static Undecided of(Resource resource, Policy policy, Verdict verdict, boolean widened) {
        return new Undecided(
                resource.id(),
                resource.name(),
                resource.place().group(),
                policy.name(),
                policy.action(),
                policy.destroys(resource.kind()),
                verdict.reason(),
                widened);
    }
}
