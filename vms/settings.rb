require "shellwords"
require "yaml"

module Sprayguard
  # The machines, and what the environment may change about them.
  class Settings
    attr_reader :root, :box, :cpus, :memory, :control_planes, :workers, :ansible_arguments, :variables

    def initialize(env, root)
      @env = env
      @root = root
      @box = text("BOX", "debian/bookworm64")
      @cpus = number("CPUS", 2, 1..256)
      @memory = number("MEMORY", 2560, 2048..1_048_576)
      @control_planes = addresses("cp", 10, number("CONTROL_PLANES", [created("cp"), 3].max, 1..9))
      @workers = addresses("w", 20, number("WORKERS", created("w"), 0..200))
      @ansible_arguments = Shellwords.split(text("ANSIBLE_ARGS", ""))
      @variables = mapping("VARIABLES")
    end

    def machines
      control_planes.merge(workers)
    end

    private

    def text(name, default)
      value = @env["SPRAYGUARD_#{name}"].to_s.strip
      value.empty? ? default.to_s : value
    end

    def number(name, default, range)
      value = Integer(text(name, default), 10, exception: false)
      range.cover?(value) ? value : refuse(name, "a number from #{range.min} to #{range.max}")
    end

    def mapping(name)
      paths = text(name, "").split(File::PATH_SEPARATOR)
      files = paths.map { |path| YAML.safe_load(File.read(path, encoding: "bom|utf-8"), aliases: true) }
      files.all?(Hash) ? {}.merge(*files) : refuse(name, "a YAML file of variables")
    rescue SystemCallError, Psych::Exception
      refuse(name, "a YAML file of variables")
    end

    # So that `vagrant destroy` finds every machine without being given the counts again.
    def created(prefix)
      ids = Dir.glob("#{prefix}*/*/id", base: File.join(root, ".vagrant", "machines"))
      ids.map { |id| id[/\d+/].to_i }.max || 0
    end

    def addresses(prefix, base, count)
      subnet = text("SUBNET", "192.168.56").sub(%r{\.0/24\z}, "")
      is_valid = subnet.match?(/\A\d{1,3}(\.\d{1,3}){2}\z/) && subnet.split(".").all? { |part| part.to_i < 256 }
      refuse("SUBNET", "a /24 network, such as 192.168.56 or 192.168.56.0/24") unless is_valid
      (1..count).to_h { |number| ["#{prefix}#{number}", "#{subnet}.#{base + number}"] }
    end

    def refuse(name, wanted)
      abort "SPRAYGUARD_#{name} is #{@env["SPRAYGUARD_#{name}"].inspect}. Set it to #{wanted}."
    end
  end
end
