package dev.fallow.engine;

import dev.fallow.model.Words;
import dev.fallow.model.finding.Address;
import dev.fallow.model.finding.Notice;
import dev.fallow.model.finding.NoticeCard;
import dev.fallow.model.finding.Reason;
import dev.fallow.model.resource.OwnerHint;
import dev.fallow.model.resource.ResourceRef;
import dev.fallow.policy.Policy;
import dev.fallow.rules.AccountSettings;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Queues a notice for each of its recipients, within a transaction. */
public record NoticeQueue(Transaction tx) {
    /** Notifies the owner and the policy's own channel. The account's channel is used only when there is neither. */
    public void send(NoticeCard given, @Nullable String policyName) {
        NoticeCard card = given.from(policyName);
        AccountSettings accountSettings = tx.config().accountSettings();
        Optional<Policy> policy =
                Optional.ofNullable(policyName).flatMap(tx.config().policies()::named);
        Optional<Address> own = policy.map(named -> named.audience().channel()).filter(accountSettings::reaches);
        Optional<ResourceRef> subject = Optional.ofNullable(card.subject());
        List<OwnerHint> ownerHints = subject.flatMap(
                        about -> tx.tables().resources().get(about.key()))
                .map(tracked -> accountSettings.owners().of(tracked.resource()))
                .orElse(List.of());
        Address fallback = own.isPresent()
                ? null
                : accountSettings
                        .channelOf(subject.map(about -> about.place().account()).orElse(null))
                        .orElse(null);
        if (!accountSettings.canTell()) {
            return;
        }
        if (!ownerHints.isEmpty()
                || fallback != null
                || (own.isEmpty() && card.type() == NoticeCard.Type.ANNOUNCEMENT)) {
            add(card, Notice.Reader.OWNER, ownerHints, fallback);
        }
        own.ifPresent(channel -> add(card, Notice.Reader.POLICY, ownerHints, channel));
        accountSettings.copyTo().forEach(address -> add(card, Notice.Reader.COPY, List.of(), address));
    }

    /** @param to empty to use the configuration's fallback channel */
    public void alert(NoticeCard card, List<Address> to, @Nullable Address ownChannel) {
        AccountSettings accountSettings = tx.config().accountSettings();
        Stream.of(
                        to.isEmpty() ? accountSettings.channelOf(null).stream() : to.stream(),
                        Stream.ofNullable(ownChannel),
                        accountSettings.copyTo().stream())
                .flatMap(some -> some)
                .distinct()
                .filter(accountSettings::reaches)
                .forEach(reader -> copy(card, reader));
    }

    /** To that address alone. */
    public void copy(NoticeCard card, Address to) {
        add(card, Notice.Reader.COPY, List.of(), to);
    }

    /** Notifies each approver directly, unless the policy has a channel, where its approvers see the notice. */
    public void askApprovers(NoticeCard card, Policy policy) {
        if (policy.audience().channel() == null) {
            policy.audience().approvers().stream()
                    .filter(OwnerHint::isAddress)
                    .forEach(approver -> sendTo(card, approver, "an approver"));
        }
    }

    /** News that holds times. Each reader gets them in their own zone. */
    public void tell(@Nullable String policy, @Nullable ResourceRef subject, Reason headline, List<Reason> lines) {
        send(NoticeCard.news(tx.ids().next(), subject, headline, lines), policy);
    }

    private void add(NoticeCard card, Notice.Reader reader, List<OwnerHint> ownerHints, @Nullable Address channel) {
        tx.tables().notices().add(new Notice(tx.ids().next(), card, reader, ownerHints, channel, tx.now()));
    }

    /** Over the first channel that knows the person. The card is dropped if none does. */
    public void sendTo(NoticeCard card, String email, String role) {
        add(card, Notice.Reader.COPY, List.of(new OwnerHint(Words.lower(email), role)), null);
    }
}
