! Holds 10 V on the device for 1 ms. Usage: step MODEL
program step
  use, intrinsic :: iso_c_binding
  use fluxloop
  implicit none
  character(len=4096) :: path
  type(c_ptr) :: model
  type(fluxloop_terminal) :: terminal
  real(c_double) :: flux(3)
  integer :: i

  call get_command_argument(1, path)
  call check(fluxloop_load(trim(path) // c_null_char, model))
  call check(fluxloop_start(model, 1_c_size_t, [0.04d0, 0d0, 0d0], 0d0))
  do i = 1, 100
    call check(fluxloop_step_voltage(model, 1d-5, 10d0, terminal))
  end do
  call check(fluxloop_flux_density(model, 3_c_size_t, flux))
  print '(g0.6, " A, ", g0.6, " T")', terminal%current, flux(3)
  call fluxloop_free(model)

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status /= fluxloop_ok) error stop fluxloop_message()
  end subroutine
end program
