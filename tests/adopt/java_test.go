//go:build java

package adopt_test

import "testing"

func TestAJavaProjectImportsEverything(t *testing.T) { importsTheSample(t, "java") }

func TestAJavaProjectRebuildsTheCluster(t *testing.T) { rebuildsTheSample(t, "java", "-typed") }

func TestWhatIsLeftIsAddedToAJavaProjectTwice(t *testing.T) { addsTwice(t, "java") }
