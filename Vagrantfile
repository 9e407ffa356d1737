# Three control planes on libvirt or VirtualBox, deployed by playbooks/cluster.yml. See docs/vms.md.
# The molecule scenario multi-master boots these same machines.
require_relative "vms/inventory"
require_relative "vms/settings"

settings = Sprayguard::Settings.new(ENV, __dir__)
inventory = Sprayguard::Inventory.new(settings)

ENV["VAGRANT_NO_PARALLEL"] = "yes" # the last machine deploys them all, so it must come last
ENV["PATH"] = [File.join(__dir__, ".venv", "bin"), ENV["PATH"]].join(File::PATH_SEPARATOR)

Vagrant.configure("2") do |config|
  config.vm.box = settings.box
  config.vm.boot_timeout = 900
  config.vm.synced_folder ".", "/vagrant", disabled: true

  config.vm.provider "libvirt" do |libvirt|
    libvirt.memory = settings.memory
    libvirt.cpus = settings.cpus
  end

  config.vm.provider "virtualbox" do |virtualbox|
    virtualbox.memory = settings.memory
    virtualbox.cpus = settings.cpus
    virtualbox.linked_clone = true
  end

  config.trigger.before [:up, :provision], name: "Write the inventory" do |trigger|
    trigger.ruby { inventory.write }
  end

  settings.machines.each do |name, address|
    config.vm.define name do |machine|
      machine.vm.hostname = name
      machine.vm.network "private_network", ip: address
      next unless name == settings.machines.keys.last

      machine.vm.provision "ansible" do |ansible|
        ansible.playbook = "playbooks/cluster.yml"
        ansible.config_file = "ansible.cfg"
        ansible.inventory_path = inventory.create_folder
        ansible.limit = "all"
        ansible.compatibility_mode = "2.0"
        ansible.raw_arguments = settings.ansible_arguments
      end
    end
  end
end
