pluginManagement {
    includeBuild("../../gradle-plugin")
}

rootProject.name = "blink"
