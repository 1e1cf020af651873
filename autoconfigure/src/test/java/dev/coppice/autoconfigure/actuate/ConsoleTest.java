package dev.coppice.autoconfigure.actuate;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.waitForever;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.Limit;
import dev.coppice.Task;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.App;
import dev.coppice.autoconfigure.Support;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;

class ConsoleTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)> & co";
    private ChromeDriver browser;

    @BeforeEach
    void openBrowser() {
        Path driver = Support.program("chromedriver", Stream.empty(), "This test needs Chromium and its driver.");
        ChromeOptions options = new ChromeOptions().addArguments("--headless", "--disable-gpu", "--disable-quic",
                "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox"); // Chromium does not start as root otherwise.
        }
        browser = new ChromeDriver(
                new ChromeDriverService.Builder().usingDriverExecutable(driver.toFile()).build(), options);
    }

    @AfterEach
    void closeBrowser() {
        if (browser != null) {
            browser.quit();
        }
    }

    private String read(String expression) {
        return String.valueOf(browser.executeScript("return " + expression));
    }

    private void awaitText(String id, String text) {
        eventually(() -> read("document.getElementById('" + id + "').innerText").contains(text));
    }

    @Test
    void showsFindingsAndTreesAsTextWorksByKeyboardAndNoticesALostConnection() {
        try (App app = App.start(Object.class, "coppice.limits.stock.permits=1",
                "coppice.diagnostics.finding-window=1h")) {
            TaskRuntime runtime = app.bean(TaskRuntime.class);
            Limit stock = runtime.limit("stock");
            Task<Object> tree = runtime.spawnRoot(MARKUP, () -> runtime.scope("inner", _ -> stock.call(() -> {
                catchThrowable(() -> stock.run(() -> {}));
                return waitForever();
            })));
            browser.get(app.uri("/actuator/runtime/console").toString());
            awaitText("findings", "saturated limit: stock");
            awaitText("limits", "1 of 1");
            awaitText("gates", "stock (limit)\tnormal\t1\t1\t0");
            awaitText("trees", MARKUP);
            assertThat(read("document.images.length")).isEqualTo("0");
            assertThat(read("performance.getEntriesByType('resource').every(r => r.name.startsWith(location.origin))"))
                    .isEqualTo("true");

            browser.findElement(By.id("filter")).sendKeys("");
            new Actions(browser).sendKeys(Keys.TAB, Keys.ENTER).perform();
            browser.executeScript("document.querySelector('details').dataset.old = 'yes'");
            eventually(() -> read("document.querySelector('details').dataset.old").equals("null"));
            assertThat(read("[document.querySelector('details').open, document.activeElement.tagName]"))
                    .isEqualTo("[false, SUMMARY]");
            new Actions(browser).sendKeys(Keys.TAB, Keys.ENTER).perform();
            awaitText("stack", "ConsoleTest");
            new Actions(browser).sendKeys(Keys.ESCAPE).perform();

            String background = read("getComputedStyle(document.body).backgroundColor");
            browser.findElement(By.id("theme")).sendKeys(Keys.ENTER);
            assertThat(read("getComputedStyle(document.body).backgroundColor")).isNotEqualTo(background);
            tree.cancel();
        }
        awaitText("connection", "Connection lost");
    }
}
