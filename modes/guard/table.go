package guard

import (
	"slices"
	"strings"
)

// rule picks out uses of some programs. An empty phrase picks out every use; see args.does.
type rule struct{ programs, phrase string }

var (
	needRoot = [...]rule{
		{"sudo doas su pkexec run0 runuser", ""},
		{"mount umount chroot swapon swapoff fdisk sfdisk parted modprobe insmod iptables nft ufw", ""},
		{"shutdown reboot halt poweroff useradd userdel usermod passwd visudo", ""},
		{"systemctl launchctl", "start|stop|restart|reload|enable|disable|load|unload|reboot|poweroff"},
	}
	installGlobally = [...]rule{
		{"apt apt-get aptitude dnf yum zypper snap brew port", "install|reinstall|remove|uninstall|purge|update|upgrade|dist-upgrade"},
		{"apk", "add|del|update|upgrade"},
		{"yarn", "global add|remove|upgrade"},
	}
	publish = [...]rule{
		{"npm pnpm yarn bun", "publish|unpublish|deprecate|dist-tag|owner|login|adduser"},
		{"yarn", "npm publish"},
		{"cargo", "publish|yank|owner|login"},
		{"uv poetry flit hatch pdm maturin lerna changeset jsr deno vsce ovsx", "publish"},
		{"twine", "upload"},
		{"gem", "push|yank"},
		{"dotnet", "nuget push|delete"},
		{"nuget docker podman buildah docker-compose helm oras", "push|login"},
		{"docker podman", "image|compose|manifest push"},
		{"dart flutter", "pub publish"},
		{"mix", "hex.publish"},
		{"pod", "trunk push"},
		{"goreleaser", "release|publish"},
		{"semantic-release release-it gh-pages", ""},
	}
	deploy = [...]rule{
		{"terraform tofu terragrunt", "apply|destroy|import|refresh|taint|state|force-unlock"},
		{"pulumi", "up|update|destroy|import|refresh"},
		{"helm", "install|upgrade|uninstall|delete|rollback"},
		{"cdk sam serverless sls firebase netlify wrangler amplify kamal cap skaffold", "deploy|destroy|remove|delete|publish"},
		{"wrangler", "pages deploy"},
		{"prisma", "migrate deploy|reset"},
		{"vercel fly flyctl heroku railway ansible ansible-playbook", ""},
	}
	reachOut = [...]rule{
		{"aws gcloud gsutil bq az doctl oci hcloud s3cmd rclone eksctl kubectl oc vault gh glab", ""},
		{"ssh scp sftp ftp telnet sendmail", ""},
	}
	disturb = [...]rule{
		{"crontab killall5", ""},
		{"docker podman", "system|volume prune|rm"},
	}
)

func matches(rules []rule, name string, a args) bool {
	return slices.ContainsFunc(rules, func(r rule) bool { return among(name, r.programs) && a.does(r.phrase) })
}

// checkTable rules on programs that are known by their name and subcommand.
func (r *reader) checkTable(name string, a args) {
	switch {
	case a.onlyAsks():
	case matches(needRoot[:], name, a):
		r.futile("needs root", "Do without it, or tell the user what must be set up.")
	case matches(installGlobally[:], name, a), installsGlobally(name, a):
		r.futile("installs software for the whole machine",
			"Install it in the workspace (a project dependency, a virtual environment, npx), or tell the user what is missing.")
	case rehearses(name, a):
	case matches(publish[:], name, a), among(name, "docker podman") && a.has("--push"):
		r.ask("publishes to a registry")
	case matches(deploy[:], name, a), runsDeployTarget(name, a):
		r.ask("deploys, publishes or changes infrastructure")
	case matches(reachOut[:], name, a), name == "rsync" && slices.ContainsFunc(a.operands(), isRemote):
		r.ask("acts on a cloud account or another machine")
	case matches(disturb[:], name, a), name == "kill" && a.from(1).has("-1"):
		r.ask("affects the machine beyond this task")
	}
}

func installsGlobally(name string, a args) bool {
	switch name {
	case "npm", "pnpm", "bun":
		return (a.has("-g --global") || slices.Contains(a, "--location=global")) && !a.has("--prefix") &&
			a.does("install|i|add|update|up|uninstall|remove|rm|link")
	case "pacman":
		return among(a.first(), "-S -Sy -Syu -R -U")
	case "dpkg", "rpm":
		return a.has("-i --install -ivh -Uvh")
	}
	return false
}

// rehearses reports whether a program is told only to show what it would do.
func rehearses(name string, a args) bool {
	dry := slices.ContainsFunc(a, func(word string) bool { return among(word, "--dry-run --dry-run=client") })
	return dry && among(name, "npm pnpm bun cargo poetry uv deno jsr helm kubectl make rsync wrangler semantic-release") ||
		name == "make" && a.has("-n") || name == "kubectl" && a.does("kustomize") || name == "goreleaser" && a.has("--snapshot")
}

// runsDeployTarget goes by the name of a project's own script, which is all that can be seen of it.
func runsDeployTarget(name string, a args) bool {
	switch name {
	case "make", "just", "task", "rake", "mvn", "mvnw", "gradle", "gradlew":
		return slices.ContainsFunc(a.afterOptions("-C -f").operands(), deploys)
	case "npm", "pnpm", "yarn", "bun":
		if script, found := a.subcommand("run run-script"); found {
			a = script
		}
		return deploys(a.operands().first())
	}
	return false
}

// deploys recognises names such as deploy, deploy:prod and publish-docs, but not deploy_test.
func deploys(name string) bool {
	words := args(strings.FieldsFunc(name, func(c rune) bool { return strings.ContainsRune(":-_", c) }))
	return among(words.first(), "deploy publish") && !words.has("test tests check lint")
}

func isRemote(operand string) bool {
	host, _, found := strings.Cut(operand, ":")
	return found && !strings.Contains(host, "/")
}
