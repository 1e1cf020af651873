package dev.coppice.autoconfigure.settings;

import dev.coppice.spi.Setting;
import dev.coppice.spi.Tunable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Whether requests and calls are shed, which an operator can change. */
public final class SheddingSwitch {

    private final boolean tunable;
    private final List<Consumer<Boolean>> followers = new ArrayList<>();
    private volatile boolean on;

    public SheddingSwitch(boolean on, boolean tunable) {
        this.on = on;
        this.tunable = tunable;
    }

    public boolean isOn() {
        return on;
    }

    /** Returns true if it is on or can be turned on. What shedding needs cannot be added once the application runs. */
    public boolean mayBeOn() {
        return on || tunable;
    }

    /** Tells {@code follower} the position now, and at each change. */
    public synchronized void follow(Consumer<Boolean> follower) {
        followers.add(follower);
        follower.accept(on);
    }

    private synchronized void set(boolean position) {
        on = position;
        followers.forEach(follower -> follower.accept(position));
    }

    public Tunable asTunable() {
        Setting<Boolean> setting = Keys.setting("coppice.web.shedding.enabled", Boolean.class);
        return new Tunable(List.of(setting), () -> Map.of(setting.key(), on), values -> set(setting.in(values)));
    }
}
