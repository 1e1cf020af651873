package dev.coppice.autoconfigure.actuate;

import static dev.coppice.autoconfigure.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.coppice.autoconfigure.Support;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** One headless Chromium for a class of tests. */
final class Browser implements BeforeAllCallback, AfterAllCallback {

    ChromeDriver driver;

    @Override
    public void beforeAll(ExtensionContext context) {
        Path program = Support.program("chromedriver", Stream.empty(), "This test needs Chromium and its driver.");
        ChromeOptions options = new ChromeOptions().addArguments("--headless", "--disable-gpu", "--disable-quic",
                "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
                "--window-size=1280,1000");
        options.setExperimentalOption("prefs", Map.of(
                "credentials_enable_service", false, "profile.password_manager_leak_detection", false));
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox"); // Chromium does not start as root otherwise.
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder().usingDriverExecutable(program.toFile()).build(), options);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (driver != null) {
            driver.quit();
        }
    }

    /** Runs {@code look} on a screen as small as a phone's. */
    void onAPhone(Runnable look) {
        driver.executeCdpCommand("Emulation.setDeviceMetricsOverride",
                Map.of("width", 375, "height", 700, "deviceScaleFactor", 1, "mobile", true));
        try {
            look.run();
        } finally {
            driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
        }
    }

    /** Fills in the settings form, and sends it. */
    void change(String property, String value, String expiry) {
        click("option[data-key='" + property + "']");
        find("#expiry").clear();
        find("#expiry").sendKeys(expiry);
        find("#value").clear();
        find("#value").sendKeys(value, Keys.ENTER);
    }

    /** Clicks in the middle of the screen, clear of the headline. */
    void click(String selector) {
        driver.executeScript("arguments[0].scrollIntoView({ block: 'center' })", find(selector));
        find(selector).click();
    }

    double number(String expression) {
        return Double.parseDouble(read(expression));
    }

    void open(Object address) {
        driver.get(address.toString());
        await("summary", "scheduler");
    }

    WebElement find(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    String read(String expression) {
        return String.valueOf(driver.executeScript("return " + expression));
    }

    String text(String id) {
        return read("document.getElementById('" + id + "')?.innerText");
    }

    void await(String id, String text) {
        catchThrowable(() -> eventually(() -> text(id).contains(text)));
        assertThat(text(id)).contains(text);
    }

    /** Waits until the page has asked for its figures twice more, and so has had at least one whole answer. */
    void awaitRefresh() {
        driver.executeScript("performance.clearResourceTimings()");
        eventually(() -> read("performance.getEntriesByType('resource').filter(each => "
                + "each.name.endsWith('/runtime')).length > 1").equals("true"));
    }
}
