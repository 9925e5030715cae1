package dev.fallow.cli.remote;

import dev.fallow.daemon.StoredState;
import dev.fallow.model.BadInput;
import dev.fallow.model.Words;
import dev.fallow.requests.Actor;
import dev.fallow.requests.booking.BookingForm;
import dev.fallow.requests.booking.BookingRequests;
import dev.fallow.requests.booking.BookingView;
import dev.fallow.requests.booking.EnvironmentView;
import dev.fallow.wire.Urls;
import java.util.List;

/** Where the commands for bookings and environments take their requests: to the database, or to a daemon's API. */
public interface BookingService extends AutoCloseable {

    BookingRequests.Receipt ask(BookingRequests.Verb verb, BookingForm form);

    List<BookingView> bookings();

    BookingView booking(String id);

    List<EnvironmentView> environments();

    boolean isDaemonRunning();

    @Override
    void close();

    record Local(StoredState state, Actor actor) implements BookingService {
        @Override
        public BookingRequests.Receipt ask(BookingRequests.Verb verb, BookingForm form) {
            return new BookingRequests(state.installation(), actor).ask(verb, form);
        }

        @Override
        public List<BookingView> bookings() {
            return BookingView.all(state.installation(), actor);
        }

        @Override
        public BookingView booking(String id) {
            return BookingView.withId(state.installation(), actor, id)
                    .orElseThrow(() -> new BadInput("No booking has the id " + id));
        }

        @Override
        public List<EnvironmentView> environments() {
            return EnvironmentView.all(state.installation(), actor);
        }

        @Override
        public boolean isDaemonRunning() {
            return state.isDaemonRunning();
        }

        @Override
        public void close() {
            state.close();
        }
    }

    record Remote(ApiClient api) implements BookingService {
        @Override
        public BookingRequests.Receipt ask(BookingRequests.Verb verb, BookingForm form) {
            return api.post("requests/" + Words.of(verb), form, BookingRequests.Receipt.class);
        }

        @Override
        public List<BookingView> bookings() {
            return api.list("bookings", BookingView.class);
        }

        @Override
        public BookingView booking(String id) {
            return api.get("bookings/" + Urls.escaped(id), BookingView.class);
        }

        @Override
        public List<EnvironmentView> environments() {
            return api.list("environments", EnvironmentView.class);
        }

        @Override
        public boolean isDaemonRunning() {
            return true;
        }

        @Override
        public void close() {}
    }
}
