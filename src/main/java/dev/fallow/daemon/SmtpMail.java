package dev.fallow.daemon;

import com.google.common.base.Throwables;
import dev.fallow.config.QuarkusSettings;
import dev.fallow.notify.mail.Mail;
import dev.fallow.notify.mail.MailSettings;
import io.quarkus.mailer.reactive.ReactiveMailer;
import io.vertx.ext.mail.SMTPException;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** E-mail through the Quarkus mailer. */
@Singleton
final class SmtpMail implements Mail {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final Set<Integer> NO_SUCH_RECIPIENT = Set.of(550, 551, 553);
    private static final int IMPLICIT_TLS_PORT = 465;

    private final ReactiveMailer mailer;

    SmtpMail(ReactiveMailer mailer) {
        this.mailer = mailer;
    }

    /** TLS is required unless the server is on this machine. */
    static void configure(MailSettings server) {
        Map<String, String> settings = new HashMap<>(Map.of(
                "host",
                server.host(),
                "port",
                String.valueOf(server.port()),
                "from",
                server.from(),
                "tls",
                String.valueOf(server.port() == IMPLICIT_TLS_PORT),
                "start-tls",
                Set.of("127.0.0.1", "localhost").contains(server.host()) || server.port() == IMPLICIT_TLS_PORT
                        ? "DISABLED"
                        : "REQUIRED"));
        Optional.ofNullable(server.user()).ifPresent(user -> settings.put("username", user));
        Optional.ofNullable(server.password()).ifPresent(password -> settings.put("password", password));
        QuarkusSettings.set("quarkus.mailer.", settings);
    }

    @Override
    public boolean send(String to, String subject, String text, String html) {
        try {
            mailer.send(io.quarkus.mailer.Mail.withText(to, subject, text).setHtml(html))
                    .await()
                    .atMost(PATIENCE);
            return true;
        } catch (RuntimeException e) {
            if (Throwables.getCausalChain(e).stream()
                    .anyMatch(cause ->
                            cause instanceof SMTPException smtp && NO_SUCH_RECIPIENT.contains(smtp.getReplyCode()))) {
                return false;
            }
            throw e;
        }
    }
}
